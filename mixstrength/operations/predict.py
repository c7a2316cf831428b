"""Answer `/predict` requests and batches. The answers are plain dicts, since a batch may need 100,000."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.validation import given_table
from mixstrength.errors import InvalidInputError
from mixstrength.operations.calibrate import context_of
from mixstrength.schemas.requests import Request, parse
from mixstrength.strength.predictor import Context, Estimates, Predictor
from mixstrength.strength.scatter import LEVEL

Answer = dict[str, Any]

_CHUNK_ROWS = 2048


def answers(predictor: Predictor, mixes: Mixes, estimates: Estimates, context: Context) -> list[Answer]:
    """One answer a mix, in the shape of `Prediction`."""
    warnings = predictor.rules.warnings(mixes, estimates.broken)
    if context.suspect_warning:
        for found in warnings:
            found.append(context.suspect_warning)
    in_range = predictor.rules.in_range(estimates.broken).tolist()
    specimen, tag = context.specimen, predictor.tag
    return [
        {
            "strength_mpa": median,
            "specimen": specimen,
            "interval": {"level": LEVEL, "lower_mpa": lower, "upper_mpa": upper},
            "in_range": inside,
            "warnings": found,
            "model": tag,
        }
        for median, lower, upper, inside, found in zip(
            *estimates.strengths_mpa.tolist(), in_range, warnings, strict=True
        )
    ]


def predict_each(predictor: Predictor, bodies: Sequence[object]) -> list[Answer | InvalidInputError]:
    """Answer independent `/predict` requests. Those without plant tests share one vectorised call."""
    results: dict[int, Answer | InvalidInputError] = {}
    groups: dict[object, dict[int, Request]] = defaultdict(dict)
    for position, body in enumerate(bodies):
        try:
            request = parse(predictor.family, "predict", body)
        except InvalidInputError as error:
            results[position] = error
        else:
            groups[position if request.get("plant_tests") else request.get("specimen")][position] = request
    for group in groups.values():
        requests = list(group.values())
        try:
            results.update(zip(group, _predict(predictor, requests, context_of(predictor, requests[0])), strict=True))
        except InvalidInputError as error:  # bad plant tests, which one request alone has
            results.update(dict.fromkeys(group, error))
    return [results[position] for position in range(len(bodies))]


def predict_batch(predictor: Predictor, body: object) -> Iterator[list[Answer]]:
    """A batch's results in order, a chunk at a time. A bad row gives a `RefusedRow`; a bad request raises at once."""
    request = parse(predictor.family, "batch", body)
    context, rows = context_of(predictor, request), request["mixes"]
    return (_predict_rows(predictor, rows[at : at + _CHUNK_ROWS], context) for at in range(0, len(rows), _CHUNK_ROWS))


def _predict_rows(predictor: Predictor, rows: Sequence[object], context: Context) -> list[Answer]:
    parsed: list[Request] = []
    refused: dict[int, InvalidInputError] = {}
    for position, row in enumerate(rows):
        try:
            parsed.append(parse(predictor.family, "mix", row))
        except InvalidInputError as error:
            refused[position] = error
    answered = iter(_predict(predictor, parsed, context))
    results = (refused.get(position) or next(answered) for position in range(len(rows)))
    return [
        result if isinstance(result, dict) else {"errors": [error.model_dump() for error in result.errors]}
        for result in results
    ]


def _predict(
    predictor: Predictor, records: Sequence[Request], context: Context
) -> Sequence[Answer | InvalidInputError]:
    checked = predictor.check(given_table(predictor.family, records))
    found = answers(predictor, checked.mixes, predictor.estimate(checked.mixes, context), context)
    if not checked.errors:
        return found
    valid = iter(found)
    return [
        InvalidInputError(checked.errors[row]) if row in checked.errors else next(valid) for row in range(len(records))
    ]
