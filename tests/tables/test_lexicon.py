"""A word that the reader knows in one place is never passed over in another, in any of its languages."""

import pytest

from mixstrength import InvalidInputError
from mixstrength.concrete.materials import ADDITIONS, MATERIALS
from mixstrength.tables import read_mix, read_mixes, read_plant_tests
from mixstrength.tables.words.lexicon import ENTRIES

PLAIN = {"Cement": 380, "Water": 171, "Sand": 790, "Gravel": 1040}
MIX = {"cement_kg_m3": 240, "ggbfs_kg_m3": 160, "water_kg_m3": 180, "fine_aggregate_kg_m3": 760}
MIX |= {"coarse_aggregate_kg_m3": 1040, "superplasticizer_kg_m3": 2, "age_days": 7, "curing_temperature_c": 10}
# For each concept that changes a strength: a header, its cell, and the same as a title or a note would say it.
SAYINGS = {
    **dict.fromkeys(("hour", "day", "week", "month", "year"), ("Age ({})", 3, "Strength at 3 {}")),
    "age": ("{}", 3, "{}: 3"),
    "temperature": ("{}", 35, "Curing {} 35"),
    "curing": ("{} (°C)", 35, "{} at 35 °C"),
    "storage": ("{} (°C)", 35, "{} at 35 °C"),
    **dict.fromkeys(("celsius", "fahrenheit", "degrees"), ("Curing ({})", 45, "Cured at 45 {}")),
    **dict.fromkeys(("unusual", "site"), ("{} cured", "yes", "{} cured")),
    "air": ("{} (%)", 6, "6 % {}"),
    "air_entrainer": ("{}", 0.3, "With {}"),
    "cement_name": ("Cement type", "{}", "Made with {}"),
    **dict.fromkeys(("uncovered", *(each.name for each in ADDITIONS)), ("{} (kg/m³)", 30, "Mixes with {}")),
}


def table(columns, title=""):
    return "\n".join([title, "\t".join(columns), "\t".join(map(str, columns.values()))]).encode()


def is_heeded(content):
    """It is asked about, or refused, or it changes the mix."""
    try:
        return read_mix(content)[0] != read_mix(table(PLAIN))[0]
    except InvalidInputError:
        return True


@pytest.mark.parametrize("concept", SAYINGS)
def test_no_word_is_passed_over_in_a_header_a_title_or_a_note(concept):
    header, cell, saying = SAYINGS[concept]
    entries = [each for each in ENTRIES if each.concept == concept]
    rocks = {each.word for each in ENTRIES if each.concept == "rock"}  # a bare "limestone" in a note is the aggregate
    passed_over = []
    for _, word, is_sure in entries:
        places = {"header": table(PLAIN | {header.format(word): str(cell).format(word)})}
        if (is_sure and word not in rocks) or saying.endswith(("3 {}", "45 {}")):  # symbols count only in headers
            places |= {
                "title": table(PLAIN, saying.format(word)),
                "note": table(PLAIN | {"Notes": saying.format(word)}),
            }
        passed_over += [(word, place) for place, content in places.items() if not is_heeded(content)]
    assert (bool(entries), passed_over) == (True, [])


@pytest.mark.parametrize("material", MATERIALS, ids=lambda each: each.name)
def test_each_word_for_a_material_heads_its_column(material):
    others = {name: mass for name, mass in MIX.items() if name != material.mass_field}
    mass = MIX.get(material.mass_field, 30)
    words = [each.word for each in ENTRIES if each.concept == material.name]
    read = {word: read_mix(table(others | {f"{word} (kg/m³)": mass}))[0][material.mass_field] for word in words}
    assert (bool(words), read) == (True, dict.fromkeys(words, mass))


@pytest.mark.parametrize("shape", ["cube", "cylinder"])
def test_each_word_for_a_specimen_counts_in_a_header_a_title_and_a_cell(shape):
    for word in (each.word for each in ENTRIES if each.concept == shape and each.is_sure):
        contents = table(PLAIN | {f"28 day {word}": 41}), table(PLAIN | {"28 day": 41}, f"{word} results")
        for content in (*contents, table(PLAIN | {"28 day": 41, "Specimen": f"{word} 150 mm"})):
            assert read_plant_tests(content).specimen == shape, content


@pytest.mark.parametrize(
    "headers",
    [
        "Cemento;Escoria de alto horno;Agua (l/m³);Árido fino;Agregado grueso;Superplastificante (kg/m³);Edad (días);"
        "Temperatura de curado (°C);Resistencia a la compresión (MPa);Fecha de vaciado",
        "Consumo de cimento;Escória;Água;Agregado miúdo;Brita;Superplastificante (kg/m³);Idade (dias);"
        "Temperatura de cura (°C);Resistência à compressão (MPa);Data de moldagem",
        "Zementgehalt;Hüttensand;Wasser;Sand 0/2;Kies 8/16;Fließmittel (kg/m³);Prüfalter (Tage);"
        "Lagerungstemperatur (°C);Druckfestigkeit (N/mm²);Herstelldatum",
        "Ciment;Laitier;Eau efficace;Sable;Gravillons;Superplastifiant (kg/m³);Âge (jours);"
        "Température de cure (°C);Résistance en compression (MPa);Date de coulage",
        "水泥用量;矿粉;水;砂;碎石;减水剂(kg/m³);龄期(天);Temp (°C);抗压强度(MPa);Date",
    ],
    ids=["Spanish", "Portuguese", "German", "French", "Chinese"],
)
def test_a_table_in_another_language_is_read_without_a_question(headers):
    content = f"{headers}\n{';'.join(map(str, MIX.values()))};24,5;14.03.2026\n".encode()
    assert read_plant_tests(content).tests == [MIX | {"strength_mpa": 24.5, "cast_on": "2026-03-14"}]


@pytest.mark.parametrize("mark", ["¹", "²", "ᵃ", "⁽¹⁾", "¹,²", "①", "ʰ"])
def test_a_footnote_mark_is_no_digit(mark):
    columns = {f"Cement (kg/m³){mark}": f"380{mark}", "Water": 171, "Sand": 790, "Gravel": 1040}
    assert read_mix(table(columns | {"Age": f"7{mark}"}))[0] == read_mix(table(PLAIN | {"Age": 7}))[0]
    assert read_plant_tests(table(PLAIN | {f"f28{mark}": 41})).tests[0]["age_days"] == 28


def test_a_subscript_is_a_digit_only_after_a_letter():
    assert read_mix(table(PLAIN | {"Age": "7₁"}))[0]["age_days"] == 7
    assert read_plant_tests(table(PLAIN | {"f₅₆": 41})).tests[0]["age_days"] == 56


@pytest.mark.parametrize("unit", ["kPa", "N/sq.cm", "daN/cm²", "bar", "kN/m²"])
def test_results_in_a_unit_that_is_not_known_are_asked_about(unit):
    for header in (f"28 day strength ({unit})", f"28 day ({unit})"):
        with pytest.raises(InvalidInputError, match="may be a compressive strength"):
            read_plant_tests(table(PLAIN | {"7 day (MPa)": 26, header: 475}))


@pytest.mark.parametrize("cell", ["Kuutio", "立方体", "150x150", "KU 15"])
def test_an_unknown_word_for_a_specimen_is_asked_about(cell):
    content = table(PLAIN | {"28 day": 41, "Specimen": cell})
    with pytest.raises(InvalidInputError, match="Specimen=specimen:cube"):
        read_plant_tests(content)
    assert read_plant_tests(content, columns={"Specimen": "specimen:cube"}).specimen == "cube"


def test_an_unknown_word_for_the_curing_is_asked_about():
    assert not is_heeded(table(PLAIN | {"Curing": "Water tank"}))
    with pytest.raises(InvalidInputError, match="may be the curing temperature"):
        read_mix(table(PLAIN | {"Curing": "Höyry"}))


@pytest.mark.parametrize("name", ["OPC 53", "Cement 42.5R", "P.O 42.5", "Type IT(S25)(L10)", "PSC", "CEM III/A 42,5 N"])
def test_a_cement_may_head_its_mass_as_it_is_sold(name):
    others = {header: mass for header, mass in PLAIN.items() if header != "Cement"}
    by_type = read_mix(table(PLAIN | {"Cement type": name.replace("Cement", "Portland")}))[0]
    assert read_mix(table(others | {f"{name} (kg/m³)": 380}))[0] == by_type != read_mix(table(PLAIN))[0]


@pytest.mark.parametrize(
    "text",
    [
        *("Page 1 of 1", "Block C, level 3", "Table 1c", "Grade 30, Year 2026", "Mixed for 3 min", "Rubber caps"),
        *("Limestone aggregate", "No fly ash", "Slump class SF2", "3ae9-12d4", "Standard cured, 28 days at 20 ± 2 °C"),
    ],
)
def test_text_that_states_nothing_new_raises_no_question(text):
    for content in (table(PLAIN, text), table(PLAIN | {"Notes": text})):
        assert read_mixes(content)[0] == read_mixes(table(PLAIN))[0]
