"""The one tokenizer, for headers, cells, titles and notes."""

from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from mixstrength.cancellation import checkpoint
from mixstrength.tables.words.lexicon import ATOM, ATOMS, INDEX, LONGEST_PHRASE, UNITS, concepts, plain

_LONGEST_TEXT = 500
_UNIT_CONCEPTS = frozenset(parts[0] for parts in UNITS if len(parts) == 1)
_NUMERATORS = frozenset({*(parts[0] for parts in UNITS), "kilonewton"}) - {"percent"}


class Token(NamedTuple):
    """A word or phrase, a figure, a unit or a mark. A word that is not in the lexicon has no concepts."""

    text: str
    concepts: frozenset[str] = frozenset()
    number: float | None = None
    unit: str | None = None
    is_joined: bool = False  # to the letters or digits before it, as the 28 of f28

    def means(self, names: str) -> bool:
        return not self.concepts.isdisjoint(concepts(names))


_NOTHING = Token("")
_CONCEPTS_OF = attrgetter("concepts")


class Tokens(tuple[Token, ...]):
    """`names` are concepts of the lexicon, with spaces between them."""

    def __str__(self) -> str:
        return "".join(each.text if each.is_joined else f" {each.text}" for each in self).strip()

    def at(self, place: int) -> Token:
        return self[place] if 0 <= place < len(self) else _NOTHING

    def around(self, place: int, before: int, after: int) -> "Tokens":
        return Tokens(self[max(place - before, 0) : place + after + 1])

    def has(self, names: str) -> bool:
        return not all(map(concepts(names).isdisjoint, map(_CONCEPTS_OF, self)))

    def only(self, names: str) -> bool:
        return not any(map(concepts(names).isdisjoint, map(_CONCEPTS_OF, self)))

    def without(self, names: str) -> "Tokens":
        is_kept = concepts(names).isdisjoint
        return Tokens([each for each in self if is_kept(each.concepts)])

    def places(self, names: str) -> list[int]:
        return [place for place, each in enumerate(self) if each.means(names)]

    def amounts(self) -> Iterator[tuple[int, float, int]]:
        """Each figure's place and value, and the place of what follows it, past any tolerance such as ± 2."""
        for place, each in enumerate(self):
            if each.number is not None and self.at(place - 1).text != "±":
                following = place + 1 + {"±": 2, "th": 1}.get(self.at(place + 1).text, 0)
                yield place, each.number, following


@lru_cache(maxsize=8192)
def tokens_of(text: str, *, is_header: bool = True) -> Tokens:
    """Symbols such as C, W and SF count only in a header."""
    checkpoint()
    words = list(_words(plain(text[:_LONGEST_TEXT]), is_header))
    tokens = Tokens(token for token, _ in words)
    return Tokens(_with_compound_units(Tokens(_with_unit(tokens, at, doubt) for at, (_, doubt) in enumerate(words))))


def outline(text: str) -> str:
    """The text with one word for all plain ones that are not known, so that many notes are a few to read."""

    def is_unknown(word: str) -> bool:
        is_plain = len(word) > 4 and word.isascii() and word.isalpha() and word[1:].islower()
        return is_plain and word.lower() not in ATOMS and not word.lower().startswith("cem")

    return " ".join("unknown" if is_unknown(word) else word for word in text[:_LONGEST_TEXT].split())


def _words(text: str, is_header: bool) -> Iterator[tuple[Token, frozenset[str]]]:
    """The longest phrases of the lexicon, each with the units that it names only in the right place."""
    atoms = list(ATOM.finditer(text))
    spelt, at = tuple(atom[0] for atom in atoms), 0
    while at < len(atoms):
        sizes = range(min(LONGEST_PHRASE.get(spelt[at], 1), len(atoms) - at), 1, -1)
        size = next((size for size in sizes if spelt[at : at + size] in INDEX), 1)
        entries, start = INDEX.get(spelt[at : at + size], ()), atoms[at].start()
        doubtful = {each.concept for each in entries} - {each.concept for each in entries if each.is_sure}
        named = {each.concept for each in entries} - (doubtful & _UNIT_CONCEPTS if is_header else doubtful)
        figure = next((name for name in named if name.isdigit()), None)
        if size == 1 and (group := atoms[at].lastgroup):
            named, figure = named | {group}, spelt[at].replace(",", ".") if group == "figure" else None
        word = text[start : atoms[(at := at + size) - 1].end()]
        is_joined = start > 0 and (pair := text[start - 1 : start + 1]).isalnum() and pair.isascii()
        token = Token(word, frozenset(named), float(figure) if figure else None, None, is_joined)
        yield token, _UNIT_CONCEPTS.intersection(doubtful)


def _with_unit(tokens: Tokens, at: int, doubtful: frozenset[str]) -> Token:
    token, before, after = tokens[at], tokens.at(at - 1), tokens.at(at + 1)
    named = token.concepts & _UNIT_CONCEPTS
    if doubtful:  # 7 d, Temp C and (year) are units. H2-H1, Class C and "30, Year 2024" are not
        counts = before.number is not None and not (after.is_joined if len(token.text) == 1 else after.number)
        is_last = at > 0 and after.text in ("", ")") and not before.means("class type per and water")
        ends = is_last and (len(token.text) == 1 or before.means("mark"))
        repeats = any(each.concepts & token.concepts for each in tokens[:at])  # as in "Cement (C)"
        named |= doubtful if counts or (ends and not repeats) else set()
    return token._replace(concepts=token.concepts | named, unit=UNITS[min(named),]) if named else token


def _with_compound_units(tokens: Tokens) -> Iterator[Token]:
    """kg/m³ and the like become one token. So does a unit that is not ours, such as kg/batch."""
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.concepts & _NUMERATORS:
            is_per = tokens.at(at + 1).means("per")
            under = tokens.at(at + 1 + is_per)
            unit = next((UNITS[a, b] for a in token.concepts for b in under.concepts if (a, b) in UNITS), None)
            if unit or (is_per and under.text.isalnum() and under.number is None):
                token = Token(f"{token.text}/{under.text}", concepts("" if unit else "other_unit"), unit=unit)
                at += 1 + is_per
        at += 1
        yield token
