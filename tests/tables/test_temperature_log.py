"""Loggers' files. Their readings are made up."""

import datetime as dt
import json

import httpx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from mixstrength.app.commands.cli import main

import mixstrength
from mixstrength import InvalidInputError
from tests.tables.support import workbook

START = dt.datetime(2026, 3, 4, 22, 30)
HOURS, CELSIUS = [0, 1.5, 13.5, 26], [20, 25, 35, 30]
FAHRENHEIT = [68, 77, 95, 86]
TIMES = [START + dt.timedelta(hours=hours) for hours in HOURS]


def table(header, *columns, separator=","):
    rows = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
    return "\n".join([header, *rows, ""]).encode()


def stamps(layout):
    return [time.strftime(layout) for time in TIMES]


PLAIN = table("Time,Temperature (°C)", TIMES, CELSIUS)
LOGS = {
    "timestamps": PLAIN,
    "with a zone": table("timestamp,temp_c", stamps("%Y-%m-%dT%H:%M:%S.000+02:00"), CELSIUS),
    "summer time": table(
        "time,T", [*stamps("%FT%R+01:00")[:2], "2026-03-05T13:00+02:00", "2026-03-05T23:30Z"], CELSIUS
    ),
    "day first": table(
        "Datum;Uhrzeit;Temperatur [°C]",
        stamps("%d.%m.%Y"),
        stamps("%R"),
        ["20,0", "25,0", "35,0", "30,0"],
        separator=";",
    ),
    "month first": table(
        '"Plot Title: Slab 4"\n"#","Date Time, GMT-05:00","Temp, °F (LGR S/N: 2071)","Batt, V",Stopped',
        *(range(1, 5), stamps("%m/%d/%y %I:%M:%S %p"), FAHRENHEIT, [3.1] * 4, ["", "", "", "Logged"]),
    ),
    "month's name": table("Time\tProbe 1 (°C)", stamps("%b %d, %Y %H:%M"), CELSIUS, separator="\t"),
    "settings above": table(
        "Logger,TL-4\nSerial,4711\nStart time,2026-03-04 22:30\nUnit,°F\n\nTime,Ch1", TIMES, FAHRENHEIT
    ),
    "a row of units": table(
        "TIMESTAMP,RECORD,Core,AirT\nTS,RN,Deg C,Deg C\n,,Smp,Smp", TIMES, range(4), CELSIUS, [5] * 4
    ),
    "hours": table("Elapsed (h),Concrete", HOURS, CELSIUS),
    "minutes": table("Time (min),T1 (F)", [60 * each for each in HOURS], FAHRENHEIT),
    "seconds": table("time_s,temp", [3600 * each for each in HOURS], CELSIUS),
    "units in cells": table(
        "Age,Reading", ["0 h", "90 minutes", "13.5 h", "26 h"], [f"{each} °F" for each in FAHRENHEIT]
    ),
    "a stopwatch": table("Elapsed,Temp", ["0:00", "1:30", "13:30", "26:00:00"], CELSIUS),
    "unix time": table("timestamp,temp", [(time - dt.datetime(1970, 1, 1)).total_seconds() for time in TIMES], CELSIUS),
    "the air and the logger's own sums": table(
        "Time,Ambient (°C),RH (%),Core (°C),Difference (°C),Maturity (°C-h),Equivalent age (h)",
        *(TIMES, [3] * 4, [8] * 4, CELSIUS, [2] * 4, [0, 9, 99, 999], [0, 2, 20, 40]),
    ),
    "a row for each sensor": table(
        "Time,Sensor,Temperature (°C)",
        *(TIMES * 3, ["Core"] * 4 + ["Ambient"] * 4 + ["Edge"] * 4, [50] * 4 + [3] * 4 + CELSIUS),
    ),
    "Windows-1252": table("Time,T1 (°F),T2 (°F)", TIMES, FAHRENHEIT, [99] * 4).decode().encode("cp1252"),
    "a column of units": table(
        "Slab 1,Time,Unit,Temp,Low alarm (°F)", range(1, 5), TIMES, "FFFF", FAHRENHEIT, [40] * 4
    ),
    "Chinese": table("时间,混凝土温度(℃),环境温度(℃)", TIMES, CELSIUS, [3] * 4),
    "sensors that take turns": table(
        "Time,Where,Temperature (°C)",
        [time + dt.timedelta(seconds=late) for time in TIMES for late in (0, 1)],
        ["Core", "Air"] * 4,
        [each for core in CELSIUS for each in (core, 3)],
    ),
    "sums below": PLAIN + b"\nAverage,27.5\nEnd of file\n",
    "workbook": workbook([["Read me"]], [["Slab 4"], ["Time", "Temp (°C)"], *zip(TIMES, CELSIUS, strict=True)]),
    "frame": pd.DataFrame({"time": TIMES, "temperature_c": CELSIUS}),
}


@pytest.mark.parametrize("name", LOGS)
def test_every_logger_gives_the_same_log(slag, name):
    log = slag.read_log(LOGS[name]).log
    assert sorted(set(zip(log.hours.tolist(), log.temperature_c.tolist(), strict=True))) == list(
        zip(HOURS, CELSIUS, strict=True)
    )


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    start=st.datetimes(dt.datetime(2020, 1, 1), dt.datetime(2030, 1, 1)),
    steps=st.lists(st.integers(1, 3000), min_size=1, max_size=6),
    layout=st.sampled_from(["%F %T", "%d/%m/%Y %R", "%m/%d/%Y %I:%M %p", "%d-%b-%y %R", "%Y/%m/%d %R"]),
)
def test_timestamps_in_any_order_of_day_and_month(slag, start, steps, layout):
    minutes = np.cumsum([0, *steps]).tolist()
    times = [(start + dt.timedelta(minutes=each)).strftime(layout) for each in minutes]
    log = slag.read_log(table("Time,Temp (°C)", times, [20] * len(times))).log
    assert log.hours * 60 == pytest.approx(minutes, abs=1e-3)


def test_the_coldest_sensor_governs_through_its_gaps(slag):
    read = slag.read_log(table("Hours,TC1,TC2", range(0, 50, 10), [10, "NaN", 20, "", ""], [12, 30, 18, "---", 25]))
    assert (read.log.hours.tolist(), read.log.temperature_c.tolist()) == ([0, 10, 20, 40], [10, 15, 18, 25])
    assert read.sensors == ["TC1", "TC2"]
    assert read.notes[0].startswith("Warning: 'TC1' has readings only from 0 to 20 hours")


def test_readings_before_the_casting_count_for_nothing(slag):
    read = slag.read_log(table("Time,Temp (°C)", TIMES, [-127, *CELSIUS[1:]]), cast_at="2026-03-05T00:00")
    assert (read.log.hours.tolist(), read.cast_at) == ([0, 12, 24.5], TIMES[1])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (table("Time,Temp (°C)", [TIMES[at] for at in (0, 2, 1, 3)], CELSIUS), 4),
        (table("Time,Temp (°C)", TIMES[::-1], CELSIUS), 3),
        (table("Hours,T1,T2", [0, 2, 1, 3], [20, "", 20, 20], [20, 20, "", 20]), 4),
        (table("Hours,Temp", [0, -1, 1, 3], CELSIUS), 3),
        (table("Time,T1 (°C),T2 (°C)", TIMES, CELSIUS, [20, 20, 999, 20]), 4),
        (table("Title\nTime,Temp (°C)", TIMES, [20, -127, 20, 20]), 4),
        (table("Time,Temp (°C)", TIMES, [20, "2O.5", 20, 20]), 3),
        (table("Time,Temp (°C)", [*TIMES[:3], "2026-03-32 10:00"], CELSIUS), 5),
        (table("Time,Temp (°C)", [*TIMES[:3], "2026-03-06 31:00"], CELSIUS), 5),
        (table("Time,Temp (°C)", [*TIMES[:3], ""], CELSIUS), 5),
    ],
)
def test_what_cannot_be_is_refused_by_its_line(slag, content, line):
    with pytest.raises(InvalidInputError) as refusal:
        slag.read_log(content)
    assert refusal.value.errors[0].field == f"line {line}"


@pytest.mark.parametrize(
    ("content", "key", "answer"),
    [
        (table("Time,Temp", TIMES, FAHRENHEIT), "Temp", "temperature:F"),
        (table("Time,Temp (°C)", HOURS, CELSIUS), "Time", "elapsed:hours"),
        (table("Time,T1 (°C),Time 2,T2 (°C)", TIMES, CELSIUS, TIMES, [40] * 4), "Time 2", "ignore"),
        (table("Time,Temp (°C),Z4", TIMES, [40] * 4, CELSIUS), "Z4", "temperature:C"),
        (table("Time,Core temp °C,Edge °C,Core - Edge", TIMES, [40] * 4, CELSIUS, [3] * 4), "Core - Edge", "ignore"),
        (table("Time,T1 (°C),T2 (°C),T1-T2 (°C)", TIMES, [40] * 4, CELSIUS, [3] * 4), "T1-T2 (°C)", "ignore"),
    ],
)
def test_what_is_in_doubt_is_asked(slag, content, key, answer):
    with pytest.raises(InvalidInputError) as refusal:
        slag.read_log(content)
    (asked,) = (column for column in refusal.value.details["table"]["columns"] if column["question"])
    assert (asked["key"], answer in asked["choices"]) == (key, True)
    log = slag.read_log(content, columns={key: answer}).log
    assert (log.hours.tolist(), log.temperature_c.tolist()) == (HOURS, CELSIUS)


def test_the_air_alone_is_no_log(slag):
    with pytest.raises(InvalidInputError, match="needs a column for the concrete's temperature"):
        slag.read_log(table("Time,Air temperature (°C)", TIMES, CELSIUS))


def test_the_command_the_client_and_the_library_agree(slag, server_url):
    mix, content = slag.info.example, table("Time,Temp", TIMES, FAHRENHEIT)
    how = {"columns": {"Temp": "temperature:F"}, "cast_at": "2026-03-04T22:00"}
    expected = slag.maturity(mix, slag.read_log(content, **how).log, target_mpa=15)
    with mixstrength.Client(server_url) as client:
        read = client.read_log("ggbfs", content, **how)
        assert (read.log[0], read.cast_at.hour) == ({"hours": 0.5, "temperature_c": 20}, 22)
        assert [column["read_as"] for column in read.columns] == ["time", "temperature"]
        assert client.maturity("ggbfs", mix, read.log, target_mpa=15) == expected

    fields = [f"{name}={value}" for name, value in mix.items()]
    command = ["maturity", "ggbfs", *fields, "--log", "-", "--target-mpa", "15", "--cast-at", how["cast_at"]]
    assert '--log-column "HEADER=FIELD"' in CliRunner().invoke(main, command, input=content).stderr
    command += ["--log-column", "Temp=temperature:F"]
    assert json.loads(CliRunner().invoke(main, [*command, "--json"], input=content).stdout) == expected.model_dump(
        mode="json"
    )
    printed = " ".join(CliRunner().invoke(main, command, input=content).stdout.split())
    assert f"reaches it at {expected.hours_to_target.cautious:.1f} hours (2026-03-" in printed


def test_a_year_by_the_minute_is_served(server_url):
    minutes = np.arange("2026-01-01", "2027-01-01", dtype="datetime64[m]").astype(str)
    content = ("Time,Temp (°C)\n" + ",21.5\n".join([*minutes.tolist(), ""])).encode()
    answer = httpx.post(f"{server_url}/temperature-log/ggbfs", content=content, timeout=60).content
    assert answer.count(b'"hours"') == 525_600
    assert b'{"hours":8759.983333,"temperature_c":21.5}]' in answer


@pytest.mark.parametrize("header", ["Max allowed (°C)", "Lower limit (°C)", "Batterie [V]"])
def test_a_limit_or_a_battery_is_no_sensor(slag, header):
    assert slag.read_log(table(f"Time,Core (°C),{header}", TIMES, CELSIUS, [3.5] * 4)).sensors == ["Core (°C)"]
