"""Following a logger's file."""

import math
import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.support import PHONE, TENTH, Api, Screen, strengths_of

VIEW = "temperature"
CAST_AT = datetime.fromisoformat("2026-01-20 08:00")
# Generated: a pour that warms itself for a day, and then cools.
LOG = [
    {"hours": hours, "temperature_c": round(12 + 18 * math.exp(-(((hours - 24) / 20) ** 2)), 1)} for hours in range(73)
]


def upload(screen: Screen, lines: list[str]) -> None:
    file = {"name": "pour.csv", "mimeType": "text/csv", "buffer": "\n".join(lines).encode()}
    screen.field("Choose a log", "#log").set_input_files(file)


def test_a_log_gives_the_strength_now_and_when_the_target_is_reached(screen: Screen, api: Api) -> None:
    lines = ["Time,Core (°C),Edge (°C),Ambient (°C)"]
    for hours, celsius in (each.values() for each in LOG):
        lines.append(f"{CAST_AT + timedelta(hours=hours)},{celsius + 6},{celsius},2")
    upload(screen, lines)
    expect(screen.page.locator("#maturity-standing")).to_contain_text("73 readings")
    screen.enter("Strength to reach", 12, "#log")
    screen.enter("Water/binder ratio", 0.42)
    mix = api.example | {"water_binder_ratio": 0.42}
    estimate = api.ask("maturity", mix=mix, log=LOG, target_mpa=12)

    shown = screen.numbers("#maturity-figures dd >> nth=0") + screen.numbers("#maturity-figures dd >> nth=1")
    assert shown == pytest.approx(strengths_of(estimate), abs=TENTH)
    for at, name in enumerate(("cautious", "median")):
        hours, figure = estimate["hours_to_target"][name], f"#maturity-target dd >> nth={at}"
        assert screen.numbers(figure) == pytest.approx([hours], abs=TENTH)
        assert f"{CAST_AT + timedelta(hours=hours):%d %b, %H:%M}" in screen.text(figure)
    points = estimate["points"]
    assert screen.series("#log-strength")["Median"] == [[each["hours"], each["strength_mpa"]] for each in points]
    assert [*screen.series("#log-temperature").values()] == [
        [[each["hours"], each["temperature_c"]] for each in points]
    ]

    screen.choose("US")
    screen.page.set_viewport_size(PHONE)
    assert not re.search(r"MPa|\d °C|_", screen.text("#maturity"))
    screen.assert_accessible()

    upload(screen, [*lines[:5], lines[2], *lines[5:]])
    expect(screen.page.locator("#log-reading")).to_contain_text(re.compile("line 6", re.IGNORECASE))
    expect(screen.page.locator("#maturity-figures")).to_be_hidden()
