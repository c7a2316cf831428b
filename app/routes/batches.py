"""Answer a batch, which may be JSON or a table. All of this runs on a thread."""

from collections.abc import AsyncIterator, Iterable

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from mixstrength.model import Model

from ..runtime.metrics import ModelMetrics
from ..runtime.routing import JSON
from .bodies import each_once, looks_like_json
from .json_batches import result_chunks
from .tables import FORMATS, answer_table, bare


def answer(model: Model, metrics: ModelMetrics, request: Request, body: bytes) -> Response:
    content_type = request.headers.get("content-type", "")
    media_type, query = bare(content_type), request.query_params.multi_items()
    if media_type == JSON or (media_type not in FORMATS and looks_like_json(body)):
        each_once(query, known=())
        return _json_answer(result_chunks(model, metrics, body))
    return answer_table(model, metrics, request, body)


def _json_answer(chunks: Iterable[bytes]) -> Response:
    """Never joined, so that no second copy of a large answer is held."""
    pieces = [b'{"results":[', *[piece for chunk in chunks for piece in (b",", chunk)][1:], b"]}"]

    async def handed_over() -> AsyncIterator[bytes]:
        while pieces:
            yield pieces.pop(0)

    return StreamingResponse(handed_over(), headers={"Content-Length": str(sum(map(len, pieces)))}, media_type=JSON)
