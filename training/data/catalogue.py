"""The public tables: where each one lives, who compiled it, and how to fetch it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import pooch

from mixstrength.errors import InvalidInputError
from mixstrength.strength.writing import write_whole

UPSTREAM = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Table:
    name: str
    file: str
    credit: str
    licence: str
    folder: str = ""  # repository/commit/path, upstream
    sha256: str | None = None
    upstream_file: str | None = None  # where it differs from `file`
    pooled: bool = False  # it holds many laboratories and does not say which
    unrecorded: tuple[str, ...] = ()  # inputs that it lacks, or gives in no usable unit


_DOSE = ("superplasticizer_kg_m3", "superplasticizer_percent")
_AGGREGATES = ("fine_aggregate_kg_m3", "coarse_aggregate_kg_m3", "sand_share")

YEH = Table("Yeh", "yeh.csv", "I-C. Yeh, Cem. Concr. Res. 28(12), 1998; doi:10.24432/C5PK67", "CC BY 4.0", pooled=True)
SCM = Table(
    "SCM global",
    "SCM-concrete-global.csv",
    "Appears to be Mendeley Data npwgdyy4np; the file gives each study's DOI",
    "CC BY 4.0, by a third party's word",
    "Amaan9136/regression-pipeline/4752b94813585b26cf09e62bfcc53767d032f7d0/cleaning",
    "79ee90ffea7cc5e8463dc9243d96fd03c31403bd385796d193b9a584978dc707",
)
_MIX_DATABASE = "kevinharperr/concrete-mix-database/09c3167493b897be7470151ca59ffd7a06be3432/etl"
DS3 = Table(
    "ds3",
    "ds3.csv",
    "Phoeuk and Kwon, Adv. Civil Eng., 2023",
    "none stated",
    _MIX_DATABASE,
    "37ae405614da4c8caf3f6fdb37eb4955253159c790e40dc6634b12a1cd420131",
)
DS6 = Table(
    "ds6",
    "ds6.csv",
    "Xie et al., J. Cleaner Prod., 2020",
    "none stated",
    _MIX_DATABASE,
    "7474b3674162d4fbabe706dc3ca106bc154b2a56ff74326985cb45d13eae1f6c",
)
RHA_COMPILATION = Table(
    "RHA compilation",
    "dataset_compressive_strength.csv",
    "A thesis at MIST, Bangladesh, from the literature. The shipped models read a transcription of it; "
    "upstream's checksum is unknown, so the commit is its only pin",
    "none stated",
    "familyakanto-hash/combined-gui/f2b2def1cc4ba1000b5c950b776d4883e24fc470/filesunz/filesdatasetunz",
    unrecorded=_DOSE,
)
RHA_WORKBOOK = Table(
    "RHA workbook",
    "REVISED_DATASET.xlsx",
    "The Concrete-property-prediction project, from five papers. The shipped models read a copy of one of its sheets",
    "none stated",
    "ReaSetilo/Concrete-property-prediction/50990d1a9ffcac8d5797b0eb5122134162a847e6",
    "00b89f9b05d226e4969d47abe01bcef6f274e10d4e3f351b56f0e258a53c1e02",
)
XIE = Table(
    "Xie 2021",
    "xie2021_scc.xlsx",
    "Self-compacting concretes: the supplement to Constr. Build. Mater., PII S0950061820339581",
    "none stated",
    "SiweiMa/concrete-strength-prediction/6d29fa4c7ddff9ac8872cc54c31028917eaa76eb/notebooks/data cleaning",
    "2ea5b8a7a2c3091fa5b09e075dba5a8e845343cf07959b9938aebd96b08fd4fb",
    upstream_file="1-s2.0-S0950061820339581-mmc1.xlsx",
)
CHLORIDE = Table(
    "Chloride literature",
    "chloride_literature.xlsx",
    "The Intelligent-Concrete-Database project, mostly from Chinese journals",
    "none stated",
    "superhu000/Intelligent-Concrete-Database/201bf0b70484382967f3822d211f4d177d822c52/backend/concrete/data",
    "84333a15b79ac5c393522c0af55fe6b958c76b38d0325c03856dfdbe74cc2af4",
    upstream_file="氯离子性能.xlsx",
    unrecorded=_DOSE,
)
STATE_RECORDS = Table(
    "US state records",
    "Concrete_Mix_Pivoted_by_Age.csv",
    "The llm_for_low_carbon_concrete_design project, from a US state's records of field mixes",
    "none stated",
    "tjboise/llm_for_low_carbon_concrete_design/7df3580e97e681ae2a721ab34506a889b3b04b29/data",
    "bd0fc4b8f8c26957f967400b26edab97fcedea603b5abe150c4f7f467586e17b",
    pooled=True,
    unrecorded=_DOSE,
)
DS5 = Table(
    "ds5",
    "ds5.csv",
    "Not stated; its columns suggest RILEM TC 281-CCC's database",
    "none stated",
    _MIX_DATABASE,
    "99780bba4cea85c40bfd3ab46f07d4dda40be5818c63004ca8b913af38763012",
    unrecorded=(*_AGGREGATES, *_DOSE),
)
DOWNLOADS = (SCM, DS3, DS6, RHA_COMPILATION, RHA_WORKBOOK, XIE, CHLORIDE, STATE_RECORDS, DS5)


def default_data_dir() -> Path:
    return Path(pooch.os_cache("mixstrength"))


def download(data_dir: Path, base_url: str = UPSTREAM, tables: Iterable[Table] = DOWNLOADS) -> list[Path]:
    """Fetch what is missing, fails its checksum or has none to vouch for it. A file appears whole or not at all."""
    data_dir.mkdir(parents=True, exist_ok=True)
    paths = []
    for table in tables:
        url = f"{base_url.rstrip('/')}/{quote(f'{table.folder}/{table.upstream_file or table.file}')}"
        try:
            # pooch keeps any file that it cannot check, so such a one is fetched aside and then put in place.
            with TemporaryDirectory() as aside:
                fetched = pooch.retrieve(url, table.sha256, table.file, data_dir if table.sha256 else aside)
                if not table.sha256:
                    write_whole(data_dir, {table.file: Path(fetched).read_bytes()})
            paths.append(data_dir / table.file)
        except (OSError, ValueError) as error:
            raise InvalidInputError.at(table.file, f"could not be fetched from {url}: {error}") from error
    return paths
