"""Measured results with their study and mix ids, from the public tables or the user's own."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import AGE, STANDARD_AGE_DAYS
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.results import Source
from mixstrength.strength.families import FAMILIES, GGBFS, Family

from . import catalogue, readers
from .cleaning import Ledger, as_mixes, clean
from .rha_compilation import read_rha_compilation

FEWEST_MIXES = 15
_FEWEST_STUDIES = 5

_SOURCES = {
    "ggbfs": {catalogue.YEH: readers.read_yeh, catalogue.SCM: readers.read_scm, catalogue.DS3: readers.read_ds3},
    "rha": {
        catalogue.RHA_COMPILATION: read_rha_compilation,
        catalogue.YEH: readers.read_yeh,
        catalogue.DS3: readers.read_ds3,
        catalogue.DS6: readers.read_ds6,
    },
}


@dataclass(frozen=True)
class Dataset:
    family: Family
    mixes: Mixes
    strength_mpa: Floats  # on cylinders
    study: Ints
    ratio_only: Bools  # rows that say how strength grows with age, and nothing of its level
    source: Ints  # each row's place in `tables`
    tables: tuple[catalogue.Table, ...]
    public: bool
    # Inputs that some rows do not record, so that their zeros mean nothing.
    unrecorded: tuple[str, ...] = ()
    ledger: Ledger = field(default_factory=Ledger)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.strength_mpa)

    @property
    def pooled(self) -> Bools:
        pooled: Bools = np.array([table == catalogue.YEH for table in self.tables])[self.source]
        return pooled

    @cached_property
    def mix_id(self) -> Ints:
        """A number for each mix of each study."""
        ids: Ints = np.unique([self.study, self.ratio_only, self.mixes.mix_ids()], axis=1, return_inverse=True)[1]
        return ids.ravel()

    @property
    def has_studies(self) -> bool:
        """Whether there are enough studies to hold whole ones out, and to learn how they differ."""
        return len(np.unique(self.study)) >= _FEWEST_STUDIES

    @property
    def groups(self) -> Ints:
        """What must be held out whole: studies or, without them, mixes."""
        return self.study if self.has_studies else self.mix_id

    @property
    def blends_at_28_days(self) -> Bools:
        at_28_days: Bools = self.mixes.column(AGE) == STANDARD_AGE_DAYS
        return at_28_days & (self.mixes.column("replacement_percent") > 0) & ~self.ratio_only

    @property
    def sources(self) -> list[Source]:
        counts = np.bincount(self.source, minlength=len(self.tables))
        return [
            Source(name=table.name, credit=table.credit, licence=table.licence, rows=rows)
            for table, rows in zip(self.tables, counts.tolist(), strict=True)
            if rows
        ]

    @property
    def description(self) -> str:
        studies = f" from {len(np.unique(self.study))} studies" if self.has_studies else ""
        tables = ", ".join(source.name for source in self.sources)
        return f"{len(self):,} results{studies} ({tables})"

    def varies(self, name: str) -> bool:
        return name not in self.unrecorded and bool(np.ptp(self.mixes.column(name)) > 1e-6)

    def take(self, rows: Ints | Bools) -> "Dataset":
        return replace(
            self,
            mixes=self.mixes.take(rows),
            strength_mpa=self.strength_mpa[rows],
            study=self.study[rows],
            ratio_only=self.ratio_only[rows],
            source=self.source[rows],
        )

    def study_weights(self, power: float) -> Floats:
        """Row weights that keep a large study from outweighing the rest. At a power of 1, all studies weigh alike."""
        weights: Floats = (
            ~self.ratio_only / np.maximum(np.bincount(self.study, ~self.ratio_only), 1)[self.study] ** power
        )
        return weights

    def draw_tests(self, count: int, rng: np.random.Generator) -> tuple["Dataset", "Dataset"]:
        """One result from each of `count` random mixes, and every result of the other mixes."""
        order = rng.permutation(len(self))
        mixes, first = np.unique(self.mix_id[order], return_index=True)
        chosen = rng.permutation(len(mixes))[:count]
        return self.take(order[first[chosen]]), self.take(~np.isin(self.mix_id, mixes[chosen]))

    def with_levels(self) -> "Dataset":
        return self.take(~self.ratio_only)


def load(
    family: str,
    table: Path | None = None,
    data_dir: Path | None = None,
    *,
    specimen: Specimen | None = None,
    age_ratios: bool = False,
) -> Dataset:
    """The user's `table`, or else the public tables. `age_ratios` keeps the rows whose level cannot be used."""
    if table and data_dir:
        raise InvalidInputError.at("--data", "give --data or --data-dir, not both")
    dataset = _own(FAMILIES[family], table, specimen) if table else _public(FAMILIES[family], data_dir)
    mixes = len(np.unique(dataset.mix_id))
    if mixes < FEWEST_MIXES:
        raise InvalidInputError.at(
            "--data",
            f"{mixes} distinct mixes are too few to train on, as {FEWEST_MIXES} are needed: "
            "send them to a shipped model as plant tests instead",
        )
    return dataset if age_ratios else dataset.with_levels()


def _own(family: Family, table: Path, specimen: Specimen | None) -> Dataset:
    from mixstrength.tables import read_results

    results = read_results(family, table.read_bytes())
    if specimen and results.specimen and specimen != results.specimen:
        raise InvalidInputError.at("--specimen", f"is {specimen}, but the table's header says {results.specimen}")
    specimen = specimen or results.specimen or "cylinder"
    rows = len(results.mixes)
    return Dataset(
        family=family,
        mixes=results.mixes,
        strength_mpa=results.strength_mpa / SPECIMEN_FACTOR[specimen],
        study=np.zeros(rows, np.intp) if results.study is None else pd.factorize(pd.Series(results.study))[0],
        ratio_only=np.zeros(rows, bool),
        source=np.zeros(rows, np.intp),
        tables=(catalogue.Table(table.name, table.name, "The user's own table", "not stated"),),
        public=False,
        notes=(*results.notes, f"Strengths were taken to be of {specimen}s."),
    )


def _public(family: Family, data_dir: Path | None) -> Dataset:
    sources, folder = _SOURCES[family.name], data_dir or catalogue.default_data_dir()
    paths = {table: (Path(__file__).parent if table is catalogue.YEH else folder) / table.file for table in sources}
    missing = [table.file for table, path in paths.items() if not path.is_file()]
    notes: tuple[str, ...] = ()
    if missing:
        advice = f"{folder} lacks {', '.join(missing)}: run `mixstrength-train download`"
        if data_dir or family is not GGBFS:
            raise InvalidInputError.at("--data-dir", f"{advice}, or give your own results with --data")
        sources = {catalogue.YEH: sources[catalogue.YEH]}
        notes = ("Only Yeh's table was at hand. `mixstrength-train download` fetches the other public tables.",)

    ledger, parts = Ledger(), []
    for table, read in sources.items():
        try:
            parts.append(read(family, paths[table], ledger))
        except (KeyError, ValueError, TypeError) as error:
            raise InvalidInputError.at(str(paths[table]), f"is not the table that was pinned: {error}") from error
    rows = clean(family, pd.concat(parts, join="inner", ignore_index=True), ledger)
    return Dataset(
        family=family,
        mixes=as_mixes(family, rows),
        strength_mpa=rows["strength_mpa"].to_numpy(float),
        study=pd.factorize(rows["study"])[0],
        ratio_only=rows["ratio_only"].to_numpy(bool),
        source=pd.Index([table.name for table in sources]).get_indexer(pd.Index(rows["source"])),
        tables=tuple(sources),
        public=True,
        unrecorded=("superplasticizer_kg_m3",) if catalogue.RHA_COMPILATION in sources else (),
        ledger=ledger,
        notes=notes,
    )
