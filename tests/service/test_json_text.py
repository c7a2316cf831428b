import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mixstrength.app.routes import json_text

import mixstrength

TEXTS = st.sampled_from(["a", "},{", "},{},{},{},{},{},{},{},{},{", '"},{"', "}], [{", "\\"])
ROWS = st.recursive(TEXTS | st.integers(), lambda inner: st.lists(inner | st.dictionaries(TEXTS, inner)), max_leaves=4)
LISTS = st.lists(st.dictionaries(TEXTS, ROWS, max_size=2), min_size=8, max_size=15)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(mixes=LISTS, tests=LISTS, indent=st.sampled_from([None, 1]), damage=st.integers(0, 400))
def test_a_body_parsed_in_parts_is_the_body_parsed_whole(mixes, tests, indent, damage):
    def outcome(content: bytes, part_bytes: int) -> object:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(json_text, "_PART_BYTES", part_bytes)  # a megabyte would make this slow
            try:
                return json_text.parse_json(content)
            except mixstrength.InvalidInputError as error:
                return error.errors

    body = {"mixes": mixes, "specimen": "cube", "plant_tests": tests}
    content = json.dumps(body, indent=indent).encode()
    assert outcome(content, 8) == body
    damaged = content[:damage] + content[damage + 1 :]
    assert outcome(damaged, 8) == outcome(damaged, 2**20)
