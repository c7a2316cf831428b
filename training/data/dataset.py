"""Measured results with their study and mix ids, from the public tables or the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from mixstrength.concrete.arrays import Bools, Floats, Ints
from mixstrength.concrete.fields import (
    AGE,
    AIR,
    CEMENT_CLASS,
    HELD,
    MOST_ENTRAPPED_AIR_PERCENT,
    REPLACEMENT,
    SAND_SHARE,
    STANDARD_AGE_DAYS,
    STANDARD_CURING_C,
    TEMPERATURE,
)
from mixstrength.concrete.materials import SUPERPLASTICIZER, Material
from mixstrength.concrete.mixes import Mixes
from mixstrength.concrete.specimens import SPECIMEN_FACTOR, Specimen
from mixstrength.errors import InvalidInputError
from mixstrength.schemas.results import Source
from mixstrength.strength.families import FAMILIES, GGBFS, Family

from . import catalogue, readers, workbooks
from .cleaning import clean
from .rha_compilation import read_rha_compilation
from .tidy import COLUMNS, STRENGTH, Ledger, as_mixes

FEWEST_MIXES = 15
_FEWEST_STUDIES = 5

# Of a result that stands in two tables, the earlier table's row is kept.
_READERS = {
    catalogue.YEH: readers.read_yeh,
    catalogue.SCM: readers.read_scm,
    catalogue.DS3: readers.read_ds3,
    catalogue.RHA_COMPILATION: read_rha_compilation,
    catalogue.DS6: readers.read_ds6,
    catalogue.RHA_WORKBOOK: workbooks.read_rha_workbook,
    catalogue.XIE: workbooks.read_xie,
    catalogue.CHLORIDE: workbooks.read_chloride,
    catalogue.STATE_RECORDS: readers.read_state_records,
    catalogue.DS5: readers.read_ds5,
}


@dataclass(frozen=True)
class Dataset:
    family: Family
    mixes: Mixes
    strength_mpa: Floats  # on cylinders
    study: Ints
    ratio_only: Bools  # rows that say how strength grows with age, and nothing of its level
    pooled: Bools  # rows of a group that holds many laboratories, and so cannot play a plant
    source: Ints  # each row's place in `tables`
    tables: tuple[catalogue.Table, ...]
    public: bool
    ledger: Ledger = field(default_factory=Ledger)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.strength_mpa)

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
        return at_28_days & (self.mixes.column(REPLACEMENT) > 0) & ~self.ratio_only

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

    def is_from(self, *tables: catalogue.Table) -> Bools:
        rows: Bools = np.array([table in tables for table in self.tables])[self.source]
        return rows

    def records(self, name: str) -> Bools:
        """The rows whose table gives this input. In the others it is only a placeholder."""
        return self.is_from(*(table for table in self.tables if name not in table.unrecorded))

    def varies(self, name: str) -> bool:
        return bool(self.records(name).all() and np.ptp(self.mixes.column(name)) > 1e-6)

    def holds(self, addition: Material) -> bool:
        return bool(self.mixes.column(addition.mass_field).any())

    @property
    def states_class(self) -> bool:
        return bool((self.mixes.column(CEMENT_CLASS) > 0).any())

    @property
    def within_paper(self) -> Bools:
        """The results that the paper's inputs describe: Portland cement and its one addition, without entrained air."""
        column, inputs = self.mixes.column, self.family.paper_inputs
        rows: Bools = (column(REPLACEMENT) == column(self.family.addition.percent_field)) & (column(HELD) == 0)
        rows &= (column(AIR) <= MOST_ENTRAPPED_AIR_PERCENT) & self.records(SAND_SHARE) & ~self.ratio_only
        if AGE not in inputs and self.varies(AGE):
            rows &= column(AGE) == STANDARD_AGE_DAYS
        if TEMPERATURE not in inputs:
            rows &= column(TEMPERATURE) == column(TEMPERATURE).clip(*STANDARD_CURING_C)
        return rows

    def as_in_paper(self) -> "Dataset":
        """The rows that the paper's own model can learn from."""
        rows = self.take(self.within_paper)
        if not self.public:
            return rows
        rows = rows._testing_the_addition()
        # Where most rows lack the dose, the input is given up. Otherwise those rows are.
        dosed = rows.records(SUPERPLASTICIZER.mass_field)
        return rows.take(dosed)._testing_the_addition() if 2 * dosed.sum() > len(rows) else rows

    def _testing_the_addition(self) -> "Dataset":
        """As in the papers' databases, a plain mix counts only as the control of a study of the addition."""
        return self.take(np.isin(self.study, self.study[self.mixes.column(REPLACEMENT) > 0]))

    def take(self, rows: Ints | Bools) -> "Dataset":
        return replace(
            self,
            mixes=self.mixes.take(rows),
            strength_mpa=self.strength_mpa[rows],
            study=self.study[rows],
            ratio_only=self.ratio_only[rows],
            pooled=self.pooled[rows],
            source=self.source[rows],
        )

    def study_weights(self, power: float) -> Floats:
        """Row weights that keep a large study from outweighing the rest. At a power of 1, all studies weigh alike."""
        weights: Floats = (
            ~self.ratio_only / np.maximum(np.bincount(self.study, ~self.ratio_only), 1)[self.study] ** power
        )
        return weights

    def with_levels(self) -> "Dataset":
        return self.take(~self.ratio_only)


def load(
    family: str,
    table: Path | None = None,
    data_dir: Path | None = None,
    *,
    specimen: Specimen | None = None,
    columns: Sequence[str] = (),
    sheet: str | None = None,
    age_ratios: bool = False,
) -> Dataset:
    """The user's `table`, or else the public tables. `age_ratios` keeps the rows whose level cannot be used."""
    if table and data_dir:
        raise InvalidInputError.at("--data", "give --data or --data-dir, not both")
    if not table and (specimen or columns or sheet):
        raise InvalidInputError.at("--data", "is needed, since --specimen, --column and --sheet describe it")
    chosen = FAMILIES[family]
    dataset = _own(chosen, table, specimen, columns, sheet) if table else _public(chosen, data_dir)
    mixes = len(np.unique(dataset.mix_id))
    if mixes < FEWEST_MIXES:
        raise InvalidInputError.at(
            "--data",
            f"{mixes} distinct mixes are too few to train on, as {FEWEST_MIXES} are needed: "
            "send them to a shipped model as plant tests instead",
        )
    return dataset if age_ratios else dataset.with_levels()


def _own(family: Family, table: Path, specimen: Specimen | None, columns: Sequence[str], sheet: str | None) -> Dataset:
    from mixstrength.tables import parse_columns, read_results

    results = read_results(table.read_bytes(), family.name, columns=parse_columns(columns), sheet=sheet)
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
        pooled=np.zeros(rows, bool),
        source=np.zeros(rows, np.intp),
        tables=(catalogue.Table(table.name, table.name, "The user's own table", "not stated"),),
        public=False,
        notes=(*results.notes, f"Strengths were taken to be of {specimen}s."),
    )


def _public(family: Family, data_dir: Path | None) -> Dataset:
    tables, folder = tuple(_READERS), data_dir or catalogue.default_data_dir()
    paths = {table: (Path(__file__).parent if table is catalogue.YEH else folder) / table.file for table in tables}
    missing = [table.file for table, path in paths.items() if not path.is_file()]
    notes: tuple[str, ...] = ()
    if missing:
        advice = f"{folder} lacks {', '.join(missing)}: run `mixstrength-train download`"
        # Yeh's table stands in only for a user who has downloaded nothing.
        if data_dir or family is not GGBFS or len(missing) < len(catalogue.DOWNLOADS):
            raise InvalidInputError.at("--data-dir", f"{advice}, or give your own results with --data")
        tables = (catalogue.YEH,)
        notes = ("Only Yeh's table was at hand. `mixstrength-train download` fetches the other public tables.",)

    ledger, parts = Ledger(), []
    for table in tables:
        try:
            parts.append(_READERS[table](paths[table], ledger)[COLUMNS])
        except (KeyError, ValueError, TypeError, BadZipFile) as error:
            message = f"is not the table that was pinned ({error}): run `mixstrength-train download`"
            raise InvalidInputError.at(str(paths[table]), message) from error
    rows = clean(pd.concat(parts, ignore_index=True), ledger)
    return Dataset(
        family=family,
        mixes=as_mixes(rows),
        strength_mpa=rows[STRENGTH].to_numpy(float),
        study=pd.factorize(rows["study"])[0],
        ratio_only=rows["ratio_only"].to_numpy(bool),
        pooled=rows["pooled"].groupby(rows["study"]).transform("any").to_numpy(bool),
        source=pd.Index([table.name for table in tables]).get_indexer(pd.Index(rows["source"])),
        tables=tables,
        public=True,
        ledger=ledger,
        notes=notes,
    )
