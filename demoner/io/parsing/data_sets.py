"""Records that come already parsed: Python objects, Parquet, and Hugging Face data sets."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from demoner.errors import first_line
from demoner.io import fields
from demoner.io.files import InputFile
from demoner.io.reading import Reading, quoted
from demoner.runtime.extras import require
from demoner.runtime.storage import read_json

PARQUET_MAGIC = b"PAR1\x15"

_HUB_NAME = re.compile(
    r"(?P<name>\w[\w.-]*/\w[\w.-]*)(?:@(?P<subset>[\w.-]+))?"
    r"(?::(?P<split>\w+))?(?:#(?P<revision>\S+))?"
)
_DATA_FILE = re.compile(
    r"(?i)\.(txt|conllu?p?|iob2?|[ct]sv|jsonl?|parquet|xlsx?|gz|ann|spacy|ya?ml)$"
)
_SPLITS = {"train": ("train",), "dev": ("validation", "dev", "valid"), "test": ("test",)}

Records = Iterator[tuple[str, Any]]


def in_memory(records: Any, reading: Reading) -> Records:
    """The place and value of each record of a list, a data set or a pandas DataFrame."""
    if not isinstance(records, Iterable) or isinstance(records, Mapping | bytes):
        raise reading.error("", f"expected a path or a list of records, not {quoted(records)}")
    table: Any = records
    if hasattr(table, "iloc"):
        if hasattr(table, "columns"):
            table = json.loads(table.to_json(orient="records", date_format="iso"))
    elif hasattr(getattr(table, "features", None), "to_dict"):
        _take_label_names(table.features.to_dict(), reading)
    return ((f"record {number}", item) for number, item in enumerate(table, 1))


def parquet_records(file: InputFile, reading: Reading) -> Records:
    arrow = require(reading.name, "pyarrow", "datasets")
    parquet = require(reading.name, "pyarrow.parquet", "datasets")
    content = file.content()
    try:
        rows = _rows(parquet.ParquetFile(arrow.BufferReader(content)).read(), reading)
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise reading.error("", f"not a valid Parquet file ({first_line(error)})") from None
    return in_memory(rows, reading)


def is_data_set(name: str, reading: Reading) -> bool:
    """Whether a name is that of a saved data set's folder, or of a data set on the Hub."""
    path = Path(name)
    if path.exists():
        return (path / "state.json").is_file() or (path / "dataset_dict.json").is_file()
    if reading.settings.format == "dataset":
        return True
    is_local = Path(name.partition("/")[0]).exists() or _DATA_FILE.search(name)
    return _HUB_NAME.fullmatch(name) is not None and not is_local


def data_set_records(name: str, reading: Reading) -> Records:
    if Path(name).exists():
        return in_memory(_saved_rows(Path(name), reading), reading)
    return in_memory(_hub_split(name, reading), reading)


def refuse_file(file: InputFile, reading: Reading) -> NoReturn:
    raise reading.error("", "a data set is a folder or a name on the Hub, not a file")


def _take_label_names(features: Mapping[str, Any], reading: Reading) -> None:
    """Adopt the names of the tag column's integers, from `datasets` features as JSON."""
    chosen = [str(name) for name in reading.columns[1:2] if name in features]
    for column in chosen or fields.matching(features, fields.TAGS):
        feature = features[column]
        while isinstance(feature, list) or (isinstance(feature, dict) and "feature" in feature):
            feature = feature[0] if isinstance(feature, list) else feature["feature"]
        if reading.label_names is None and isinstance(feature, dict) and feature.get("names"):
            reading.label_names = feature["names"]


def _rows(table: Any, reading: Reading) -> list[Any]:
    metadata = table.schema.metadata or {}
    description = json.loads(metadata.get(b"huggingface", "{}"))
    _take_label_names(description.get("info", {}).get("features", {}), reading)
    return list(table.to_pylist())


def _split_for_role(splits: list[str], example: str, reading: Reading) -> str:
    found = [name for name in _SPLITS.get(reading.role or "", ()) if name in splits]
    if not found and (len(splits) != 1 or reading.role in ("dev", "test")):
        raise reading.error("", f"choose one of the splits {', '.join(splits)}, as in {example}")
    split = (found or splits)[0]
    reading.note(f"read the split {split!r}")
    return split


def _saved_rows(folder: Path, reading: Reading) -> list[Any]:
    arrow = require(reading.name, "pyarrow", "datasets")
    index = folder / "dataset_dict.json"
    try:
        if index.is_file():
            folder /= _split_for_role(read_json(index)["splits"], str(folder / "SPLIT"), reading)
        state = read_json(folder / "state.json")
        files = [folder / item["filename"] for item in state["_data_files"]]
        tables = [arrow.ipc.open_stream(file.read_bytes()).read_all() for file in files]
    except (arrow.ArrowException, OSError, KeyError, TypeError) as error:
        raise reading.error("", f"not a saved data set ({first_line(error)})") from None
    return [row for table in tables for row in _rows(table, reading)]


def _hub_split(name: str, reading: Reading) -> Any:
    """`name` is OWNER/NAME[@SUBSET][:SPLIT][#REVISION]."""
    match = _HUB_NAME.fullmatch(name)
    parts = match.groupdict() if match else {"name": name}
    datasets = require(f"{name}: no such file; a data set on the Hub", "datasets", "datasets")
    try:
        splits = datasets.load_dataset(
            parts["name"], parts.get("subset"), revision=parts.get("revision")
        )
    except Exception as error:  # The Hub's client raises many unrelated kinds.
        cause = f"no such file, nor a data set on the Hugging Face Hub ({first_line(error)})"
        raise reading.error("", cause) from None
    split = parts.get("split") or _split_for_role(list(splits), f"{name}:SPLIT", reading)
    if split not in splits:
        raise reading.error("", f"no such split; choose from {', '.join(splits)}")
    return splits[split]
