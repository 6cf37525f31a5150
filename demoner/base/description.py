"""What a base says of itself, and finding the one that is meant. This needs no torch."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from demoner.errors import DemonerError
from demoner.runtime.storage import read_versioned

FORMAT_VERSION = 1
DESCRIPTION_FILE = "base.json"
SHIPPED = Path(__file__).with_name("bert-base-cased")


class CorpusRecord(BaseModel):
    name: str
    sentences: int
    types: int
    credit: str
    licence: str


class RunRecord(BaseModel):
    """One pre-training. A base that was continued has several."""

    command: str
    steps: int
    subwords: int
    excluded_sentences: int
    corpora: list[CorpusRecord]


class Description(BaseModel):
    format_version: int = FORMAT_VERSION
    encoder: str
    encoder_checksum: str
    drop_layers: float
    runs: list[RunRecord]


def read_description(folder: Path) -> Description:
    path = folder / DESCRIPTION_FILE
    if not path.is_file():
        cause = f"it has no {DESCRIPTION_FILE}" if folder.is_dir() else "no such folder"
        raise DemonerError(f"{folder} is not a base from demoner pretrain: {cause}")
    try:
        return Description(**read_versioned(path, FORMAT_VERSION))
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise DemonerError(f"{path}: the base is damaged ({field} is missing or wrong)") from None


def base_folder(name: str | None) -> Path:
    """`name` is a folder. Without one, or with auto, it is the base that is in the package."""
    return SHIPPED if name is None or name == "auto" else Path(name)
