"""Any combination of layouts is read exactly, or raises a question after which it is. None is misread."""

import random

import numpy as np
import pytest

from mixstrength import InvalidInputError
from mixstrength.concrete.fields import FIELDS
from mixstrength.concrete.mixes import GIVEN_ROWS, Mixes
from mixstrength.tables import read_plant_tests
from tests.tables.layouts import written
from tests.tables.support import STRENGTH, records


def read_exactly(model, seed):
    """Whether it took no question."""
    measured = seed % 2
    table, columns = written(random.Random(seed), measured=measured), {}
    while True:
        try:
            if measured:
                found = read_plant_tests(table.content, columns=columns)
            else:
                found = records(model.predict_file(table.content, columns=columns, output="csv").content)
            break
        except InvalidInputError as error:
            assert error.details, (error, table.features)
            asked = [column for column in error.details["table"]["columns"] if column["question"]]
            answers = {column["key"]: table.answers.get(column["header"], "ignore") for column in asked}
            # Generated strengths need not rise with age, so `f1` and `f3` can look like specimens.
            answers |= {column["key"]: column["choices"][1] for column in asked if ", not day " in column["question"]}
            assert answers.keys() - columns.keys(), (error, table.features)
            columns |= answers

    mixes = [{name: value for name, value in each.items() if name != "strength_mpa"} for each in table.expected]
    if measured:
        expected = Mixes.joined([Mixes.of(**mix) for mix in mixes]).matrix(FIELDS[GIVEN_ROWS])
        np.testing.assert_allclose(found.mixes.matrix(FIELDS[GIVEN_ROWS]), expected, atol=1e-4, err_msg=table.features)
        assert found.strength_mpa.tolist() == pytest.approx([each["strength_mpa"] for each in table.expected])
        assert not [each for each in found.left_out if each.may_be_result]
    else:
        expected = [each.strength_mpa for each in model.predict_batch([{"ggbfs_kg_m3": 0} | mix for mix in mixes])]
        strengths = [float(row[STRENGTH].replace(",", ".") or "nan") for row in found]
        assert strengths == pytest.approx(expected, abs=0.011), table.features
    return not columns


def test_random_layouts_are_read_exactly_and_seldom_need_a_question(slag):
    assert np.mean([read_exactly(slag, seed) for seed in range(400)]) >= 0.95
