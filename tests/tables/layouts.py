"""Generated mixes and results, written in a random combination of the ways in which registers are laid out."""

import csv
import datetime as dt
import io
from dataclasses import dataclass, field

import xlsxwriter

KG_PER_LB = 0.593276421
NAMES = {
    "cement": ("Cement", "OPC", "Portland cement", "cement content", "Zement"),
    "ggbfs": ("Slag", "GGBS", "GGBFS", "Slag cement"),
    "rha": ("RHA", "Rice husk ash"),
    "fly_ash": ("Fly ash", "PFA", "Class F fly ash"),
    "silica_fume": ("Silica fume", "Microsilica"),
    "metakaolin": ("Metakaolin", "MK"),
    "limestone": ("Limestone powder", "Limestone filler"),
    "water": ("Water", "Free water", "Mixing water"),
    "fine_aggregate": ("Sand", "Fine aggregate", "Fine agg.", "River sand"),
    "coarse_aggregate": ("Coarse aggregate", "Gravel", "Stone", "20 mm"),
    "superplasticizer": ("SP", "Superplasticiser", "HRWR"),
}
ADDITIONS = list(NAMES)[1:7]
HARMLESS = {
    "Slump (mm)": lambda rng: rng.choice([7, 28, 90, 120]),
    "Cost": lambda rng: round(rng.uniform(60, 140), 2),
    "Density (kg/m³)": lambda rng: rng.randint(2300, 2450),
    "Ticket no.": lambda rng: rng.randint(1, 900),
    "Workability": lambda rng: rng.choice(["Good", "Average"]),
    "Notes": lambda rng: rng.choice(["", "pumped, 2 trucks", '3/4" stone', "see Total"]),
    "Customer": lambda rng: rng.choice(["Acme", "Max", "Water board"]),
}
ABOVE = ("Plant 2, March", "Mix designs", "Laboratory register", "Printed 2026-03-14")
BELOW = ("* tested by the site lab", "Checked by: A. N. Other", "Page 1 of 1")


@dataclass
class Column:
    name: str
    cells: list
    unit: str = ""
    group: str = ""
    answer: str = "ignore"  # what a user who is asked about it would say
    of_mix: bool = True


@dataclass
class Written:
    content: bytes
    expected: list  # a dict for each mix or test
    answers: dict
    features: list = field(default_factory=list)


def _mixes(rng):
    additions = rng.sample(ADDITIONS, rng.choice([0, 1, 1, 1, 2, 3]))
    dosed, aired = rng.random() < 0.6, rng.random() < 0.25
    for _ in range(rng.randint(2, 7)):
        binder = rng.randint(320, 460)
        mix = {name: round(binder * rng.choice([0, 0.05, 0.1, 0.15, 0.2])) for name in additions}
        mix |= {"cement": binder - sum(mix.values()), "water": rng.randint(150, 185)}
        mix |= {"fine_aggregate": rng.randint(740, 820), "coarse_aggregate": rng.randint(1000, 1080)}
        mix |= {"superplasticizer": rng.randint(5, 60) / 10} if dosed else {}
        yield {f"{name}_kg_m3": mass for name, mass in mix.items()} | (
            {"air_percent": rng.randint(15, 70) / 10} if aired else {}
        )


def _proportions(rng, rows, features):
    form = rng.choice(["weights", "weights", "weights", "pounds", "ratios"])
    features.append(form)
    binders = [sum(row.get(f"{name}_kg_m3", 0) for name in ("cement", *ADDITIONS)) for row in rows]
    for name in (name for name in NAMES if f"{name}_kg_m3" in rows[0]):
        masses, answer = [row[f"{name}_kg_m3"] for row in rows], f"{name}_kg_m3"
        if form == "ratios" and name == "cement":
            ratios = [row["water_kg_m3"] / binder for row, binder in zip(rows, binders, strict=True)]
            yield Column(rng.choice(["w/b", "w/cm", "Water/binder ratio"]), ratios, answer="water_binder_ratio")
        elif form == "ratios" and name in (*ADDITIONS, "superplasticizer"):
            shares = [100 * mass / binder for mass, binder in zip(masses, binders, strict=True)]
            yield Column(rng.choice(NAMES[name]), shares, "%", answer=f"{name}_percent")
        elif form == "pounds":
            pounds = [mass / KG_PER_LB for mass in masses]
            yield Column(rng.choice(NAMES[name]), pounds, "lb/yd³", "Batch weights", f"{answer}:lb/yd3")
        else:
            yield Column(rng.choice(NAMES[name]), masses, rng.choice(["kg/m³", "kg/m3"]), "Mix proportions", answer)
    if "air_percent" in rows[0]:
        yield Column(
            rng.choice(["Air", "Air content"]), [row["air_percent"] for row in rows], "%", answer="air_percent"
        )


def _age(rng, ages, features):
    """One in twenty tables names its age in a way that no list has."""
    style = "foreign" if rng.random() < 0.05 else rng.choice(["days", "days", "hours", "dates"])
    features.append(f"age as {style}")
    if style == "dates":
        cast = dt.date(2026, 3, 14)
        tested = [(cast + dt.timedelta(age)).isoformat() for age in ages]
        return [Column("Date cast", [cast.isoformat()] * len(ages)), Column("Test date", tested, of_mix=False)]
    if style == "hours":
        return [Column(rng.choice(["Age", "Curing time"]), [24 * age for age in ages], "h", of_mix=False)]
    name = rng.choice(["Ouderdom", "Time", "Wiek"] if style == "foreign" else ["Age", "Test age", "Curing period"])
    return [Column(name, list(ages), "" if style == "foreign" else "days", answer="age_days", of_mix=False)]


def _results(rng, mixes, features):
    """The mix of each row, the columns of ages and strengths, and the tests that they hold."""
    ages, count = sorted(rng.sample([1, 3, 7, 14, 28, 56], rng.randint(1, 3))), rng.choice([1, 1, 2, 3])
    means = {(at, age): rng.randint(150, 600) / 10 for at in range(len(mixes)) for age in ages}
    offsets = {1: [0], 2: [-0.5, 0.5], 3: [1, 0, -1]}[count]
    pending = {rng.choice(list(means))} if rng.random() < 0.2 and len(means) > 2 else set()
    expected = [
        mixes[at] | {"age_days": age, "strength_mpa": mpa}
        for (at, age), mpa in means.items()
        if (at, age) not in pending
    ]
    word = rng.choice(["pending", "#DIV/0!", ""])

    def cell(key, offset):
        return word if key in pending else round(means[key] + offset, 1)

    features.append(f"{count} specimens")
    if rng.random() < 0.45:
        features.append("a row for each age")
        suffixes = [""] if count == 1 else [f" {number + 1}" for number in range(count)]
        columns = [
            Column(f"Strength{suffix}", [cell(key, offset) for key in means], "MPa", of_mix=False)
            for suffix, offset in zip(suffixes, offsets, strict=True)
        ]
        return [at for at, _ in means], [*_age(rng, [age for _, age in means], features), *columns], expected
    style, marks = rng.choice(["{} day", "{}d cube", "{}-day strength", "f{}", "grouped"]), rng.choice(["123", "ABC"])
    features.append(f"a column for each age, {style}")
    columns, averaged = [], count > 1 and rng.random() < 0.5
    for age in ages:
        for mark, offset in [*zip(marks, offsets, strict=False), *[("avg", 0)] * averaged]:
            cells = [cell((at, age), offset) for at in range(len(mixes))]
            if style != "grouped":
                columns.append(
                    Column(
                        f"{style.format(age)} {mark * (count > 1)}".strip(), cells, "MPa", answer=f"strength_mpa:{age}d"
                    )
                )
            else:
                name, group = (f"{age} days", "Cube strength") if count == 1 else (mark, f"{age} day strength")
                columns.append(Column(name, cells, "MPa", group))
    return list(range(len(mixes))), columns, expected


def _header(columns, style):
    """Its rows, and the spans that a workbook would merge."""
    named = [f"{column.name} ({column.unit})" if column.unit else column.name for column in columns]
    if style == "groups":
        upper, lower, spans = [], [], []
        for at, (column, name) in enumerate(zip(columns, named, strict=True)):
            runs_on = column.group and at and columns[at - 1].group == column.group
            upper.append("" if runs_on else f"{column.group} ({column.unit})" if column.group else name)
            lower.append(column.name if column.group else "")
            spans.append((0, spans.pop()[1], 0, at) if runs_on else (0, at, 0 if column.group else 1, at))
        return [upper, lower], [span for span in spans if span[:2] != span[2:]]
    names, units = [column.name for column in columns], [column.unit for column in columns]
    return {"inline": [named], "units below": [names, units], "units above": [units, names]}.get(style, [names]), []


def written(rng, *, measured):
    features, mixes = [], list(_mixes(rng))
    if measured:
        which, last, expected = _results(rng, mixes, features)
    else:
        which, last, expected = list(range(len(mixes))), [], mixes
        if rng.random() < 0.7:
            expected = [mix | {"age_days": rng.choice([1, 3, 7, 28, 56])} for mix in mixes]
            last = _age(rng, [mix["age_days"] for mix in expected], features)
    if rng.random() < 0.3:
        degrees = [rng.choice([5, 10, 20, 35]) for _ in mixes]
        at_of = {
            mix["water_kg_m3"] * 1e6 + mix["fine_aggregate_kg_m3"] * 1e3 + mix["cement_kg_m3"]: at
            for at, mix in enumerate(mixes)
        }
        expected = [
            each
            | {
                "curing_temperature_c": degrees[
                    at_of[each["water_kg_m3"] * 1e6 + each["fine_aggregate_kg_m3"] * 1e3 + each["cement_kg_m3"]]
                ]
            }
            for each in expected
        ]
        name = rng.choice(["Curing temperature", "Temp"])
        last.insert(0, Column(name, [degrees[at] for at in which], "°C", answer="curing_temperature_c"))
    proportions = list(_proportions(rng, [mixes[at] for at in which], features))
    rng.shuffle(proportions)
    harmless = [
        Column(name, [HARMLESS[name](rng) for _ in which], of_mix=False)
        for name in rng.sample(list(HARMLESS), rng.randint(0, 3))
    ]
    label = Column(rng.choice(["Mix", "Mix ID", "Mix no."]), [f"M{at + 1}" for at in which])
    cut = rng.randint(0, len(harmless))
    columns = [label, *harmless[:cut], *proportions, *last, *harmless[cut:]]

    kind = rng.choice(["csv", "semicolons", "tsv", "xlsx", "xlsx"])
    styles = ["inline", "inline", "units below", "units above", "groups", "units in cells", "no units"]
    style = "groups" if any(column.group for column in last) else rng.choice(styles)
    transposed = style in ("inline", "units below") and rng.random() < 0.25
    for column in columns:
        if style == "no units" and column.unit and column.unit not in ("kg/m³", "kg/m3", "MPa", "days"):
            column.name += f" ({column.unit})"
        if style == "no units" and column.answer == "superplasticizer_kg_m3" and rng.random() < 0.7:
            column.name += " (kg/m³)"
    header, spans = _header(columns, style)
    rows = [
        [
            (cell, column.unit) if style == "units in cells" and column.unit and not isinstance(cell, str) else cell
            for column, cell in zip(columns, cells, strict=True)
        ]
        for cells in zip(*(column.cells for column in columns), strict=True)
    ]
    features += [kind, style, *["transposed"] * transposed]

    once = len(which) > len(mixes) and not transposed and rng.random() < 0.5
    split = len(mixes) // 2 if len(mixes) > 3 and not transposed and rng.random() < 0.3 else 0
    features += ["mix written once"] * once + ["split"] * bool(split)
    parts = [range(split), range(split, len(mixes))] if split else [range(len(mixes))]
    sheets, left = [([], [])], rng.choice([0, 0, 0, 1])
    for number, part in enumerate(parts):
        if number and kind == "xlsx" and rng.random() < 0.6:
            sheets.append(([], []))
        lines, merges = sheets[-1]
        if rng.random() < 0.4 and not transposed:
            lines += [[rng.choice(ABOVE)], *[[]] * rng.randint(0, 2)]
        merges += [(top + len(lines), first, bottom + len(lines), end) for top, first, bottom, end in spans]
        lines += header
        for at in part:
            own = [row for row, mix in zip(rows, which, strict=True) if mix == at]
            if once and len(own) > 1:
                merges += [
                    (len(lines), n, len(lines) + len(own) - 1, n) for n, column in enumerate(columns) if column.of_mix
                ]
                own[1:] = [
                    ["" if column.of_mix else cell for column, cell in zip(columns, row, strict=True)]
                    for row in own[1:]
                ]
            lines += own + [[]] * (rng.random() < 0.1)
        if rng.random() < 0.25 and not transposed:
            features.append("summaries")
            for word, statistic in rng.sample(
                [("Average", lambda v: sum(v) / len(v)), ("Min", min), ("Max", max), ("Total", sum)], 2
            ):
                numbers = [
                    [c for c, at in zip(column.cells, which, strict=True) if at in part and not isinstance(c, str)]
                    for column in columns
                ]
                lines.append([word, *(round(statistic(each), 2) if each else "" for each in numbers[1:])])
        if rng.random() < 0.3 and not transposed:
            lines += [*[[]] * rng.randint(0, 1), [rng.choice(BELOW)]]
        lines += [[]] * rng.randint(0, 1)
    if transposed:
        lines = [line for line in sheets[0][0] if line]
        sheets = [([[rng.choice(ABOVE)]] * rng.randint(0, 1) + [list(line) for line in zip(*lines, strict=True)], [])]
    sheets = [
        (
            [[""] * left + line for line in lines],
            [(top, first + left, bottom, end + left) for top, first, bottom, end in merges],
        )
        for lines, merges in sheets
    ]
    content = _workbook(sheets, rng.random() < 0.7) if kind == "xlsx" else _text(sheets[0][0], kind, rng)
    return Written(
        content,
        expected,
        {key: column.answer for column in columns for key in (column.name, f"{column.name} ({column.unit})")},
        features,
    )


def _workbook(sheets, merged):
    with xlsxwriter.Workbook(output := io.BytesIO(), {"in_memory": True}) as book:
        for lines, merges in sheets:
            sheet = book.add_worksheet()
            for span in merges if merged else ():
                sheet.merge_range(*span, "")
            for row, line in enumerate(lines):
                for at, cell in enumerate(line):
                    if isinstance(cell, tuple):
                        value, code = (cell[0] / 100, "0.0%") if cell[1] == "%" else (cell[0], f'0.0" {cell[1]}"')
                        sheet.write(row, at, value, book.add_format({"num_format": code}))
                    elif cell != "":
                        sheet.write(row, at, cell)
    return output.getvalue()


def _text(lines, kind, rng):
    def shown(cell):
        if isinstance(cell, tuple):
            return f"{shown(cell[0])} {cell[1]}"
        return cell if isinstance(cell, str) else f"{cell:.10g}".replace(".", "," if kind == "semicolons" else ".")

    width = max(map(len, lines)) * rng.randint(0, 1)  # a spreadsheet pads its rows
    writer = csv.writer(text := io.StringIO(), delimiter={"csv": ",", "semicolons": ";", "tsv": "\t"}[kind])
    writer.writerows([*map(shown, line), *[""] * (width - len(line))] for line in lines)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
