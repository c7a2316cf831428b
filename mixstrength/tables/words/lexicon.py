"""The words of `lexicon.toml`, as the tokenizer looks them up."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_RAISED_DEGREE = re.compile(r"[ᵒ⁰](?= ?[CF]\b)|[º˚]")
# What is raised points to a footnote, unless it is the power of a length. So does a subscript to a figure.
_MARK = "[⁰¹²³⁴-⁾ⁱⁿʰ-ʸˡ-ˣᵃ-ᵡᶜ-ᶻ①-⑳]"
_RAISED = re.compile(rf"(?i)((?:m|м|yd|ft)⁻?[²³])|{_MARK}+(?:,{_MARK}+)*|(?<=\d)[₀-₉]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|MPa)")
_TYPOGRAPHY = str.maketrans("[]{}_’′⁄−×", "()() ''/-x", "^")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_HAN = "\u3400-\u9fff"  # written without spaces, so each character stands alone
ATOM = re.compile(
    r"(?P<cement_name>\b(?:cem ?[iv]+(?: ?/ ?[abc](?: ?- ?[a-z]{1,2})?)?|type [iv]+(?:/[iv]+)?[lspt]?)(?![a-z])"
    r"(?: ?\((?:[spl]?\d+|[a-z]{1,2}(?:-[a-z]{1,2})+|[a-z])\)){0,2})"
    r"|(?P<figure>(?:(?<![\w)])-)?\d+(?:[.,]\d+)?)|(?P<mark>[(),;:=])"
    rf"|[{_HAN}]|[^\W\d_{_HAN}]+|[%°/#$€£₹+&±]|(?<=\w)'(?= ?\w)"
)


class Entry(NamedTuple):
    concept: str
    word: str
    is_sure: bool  # it counts wherever it stands


def without_footnote_marks(text: str) -> str:
    return _RAISED.sub(lambda raised: raised[1] or " ", _RAISED_DEGREE.sub("°", text))


def plain(text: str) -> str:
    """Lower case, without accents, footnote marks or typographic variants, and with one kind of bracket and space."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", without_footnote_marks(text))
        text = "".join(each for each in letters if unicodedata.category(each) not in ("Mn", "Cf"))
    return " ".join(_CAMEL_CASE.sub(" ", text).casefold().translate(_TYPOGRAPHY).split())


def _listed(words: str) -> list[str]:
    return [word.strip() for word in words.split(",")]


def _spellings(entry: Entry) -> Iterator[tuple[str, ...]]:
    for word in {entry.word, entry.word.translate(_SPELT_OUT), entry.word.replace(" ", "")}:
        *first, last = (atom[0] for atom in ATOM.finditer(plain(word)))
        yield *first, last
        if entry.is_sure and len(last) > 2:
            yield *first, f"{last}s"


def _indexed() -> dict[tuple[str, ...], list[Entry]]:
    index = defaultdict(list)
    for entry in ENTRIES:
        for spelling in _spellings(entry):
            index[spelling].append(entry)
    return dict(index)


_LANGUAGES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
UNITS = {tuple(parts.split()): unit for unit, ways in _LANGUAGES.pop("units").items() for parts in _listed(ways)}
ENTRIES = [
    Entry(concept, word.removesuffix("?"), not word.endswith("?"))
    for language in _LANGUAGES.values()
    for concept, words in language.items()
    for word in _listed(words)
]
INDEX = _indexed()  # by a phrase's atoms
LONGEST_PHRASE = {atoms[0]: len(atoms) for atoms in sorted(INDEX, key=len)}  # by its first atom
ATOMS = {atom for atoms in INDEX for atom in atoms}
_CONCEPTS = {entry.concept for entry in ENTRIES} | {*ATOM.groupindex, "other_unit"}


@cache
def concepts(names: str) -> frozenset[str]:
    """Rules name their concepts in one string. A slip there must not pass for a word that never occurs."""
    if unknown := set(names.split()) - _CONCEPTS:
        raise KeyError(f"not in the lexicon: {unknown}")
    return frozenset(names.split())
