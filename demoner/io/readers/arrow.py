"""Parquet files, saved `datasets` folders and data sets on the Hugging Face Hub."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from demoner.errors import first_line
from demoner.io.readers import fields
from demoner.io.readers.context import Reading
from demoner.runtime.extras import require
from demoner.runtime.storage import read_json

_HUB_NAME = re.compile(
    r"(?P<name>\w[\w.-]*/\w[\w.-]*)(?:@(?P<subset>[\w.-]+))?"
    r"(?::(?P<split>\w+))?(?:#(?P<revision>\S+))?"
)
_DATA_FILE = re.compile(r"(?i)\.(txt|conllu?p?|iob2?|[ct]sv|jsonl?|parquet|xlsx?|gz|ann|spacy)$")
_SPLITS = {"train": ("train",), "dev": ("validation", "dev", "valid"), "test": ("test",)}


def take_label_names(features: Mapping[str, Any], reading: Reading) -> None:
    """Adopt the names of the tag column's integers, from `datasets` features as JSON."""
    named = [str(name) for name in (reading.settings.columns or [])[1:2] if name in features]
    for column in named or fields.matching(features, fields.TAGS):
        feature = features[column]
        while isinstance(feature, list) or (isinstance(feature, dict) and "feature" in feature):
            feature = feature[0] if isinstance(feature, list) else feature["feature"]
        if reading.label_names is None and isinstance(feature, dict) and feature.get("names"):
            reading.label_names = feature["names"]


def _rows(table: Any, reading: Reading) -> Iterator[Any]:
    described = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    take_label_names(described.get("info", {}).get("features", {}), reading)
    for batch in table.to_batches(1024):
        yield from batch.to_pylist()


def parquet_rows(content: bytes, reading: Reading) -> list[Any]:
    arrow = require(reading.name, "pyarrow", "datasets")
    parquet = require(reading.name, "pyarrow.parquet", "datasets")
    try:
        return list(_rows(parquet.ParquetFile(arrow.BufferReader(content)).read(), reading))
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise reading.error("", f"not a valid Parquet file ({first_line(error)})") from None


def is_dataset_folder(path: Path) -> bool:
    return (path / "state.json").is_file() or (path / "dataset_dict.json").is_file()


def _split_for(role: str | None, splits: list[str], how: str, reading: Reading) -> str:
    found = [name for name in _SPLITS.get(role or "", ()) if name in splits]
    if not found and (len(splits) != 1 or role in ("dev", "test")):
        raise reading.error("", f"choose one of the splits {', '.join(splits)}, as in {how}")
    split = (found or splits)[0]
    reading.count(f"read the split {split!r}", times=0)
    return split


def folder_rows(path: Path, role: str | None, reading: Reading) -> list[Any]:
    arrow = require(reading.name, "pyarrow", "datasets")
    try:
        if (index := path / "dataset_dict.json").is_file():
            path /= _split_for(role, read_json(index)["splits"], str(path / "SPLIT"), reading)
        files = [path / item["filename"] for item in read_json(path / "state.json")["_data_files"]]
        tables = [arrow.ipc.open_stream(file.read_bytes()).read_all() for file in files]
    except (arrow.ArrowException, OSError, KeyError, TypeError) as error:
        raise reading.error("", f"not a saved data set ({first_line(error)})") from None
    return [row for table in tables for row in _rows(table, reading)]


def is_hub_name(name: str) -> bool:
    """OWNER/NAME[@SUBSET][:SPLIT][#REVISION], where OWNER is no folder here."""
    is_local = Path(name.partition("/")[0]).exists() or _DATA_FILE.search(name)
    return _HUB_NAME.fullmatch(name) is not None and not is_local


def hub_dataset(name: str, role: str | None, reading: Reading) -> Any:
    parts = match.groupdict() if (match := _HUB_NAME.fullmatch(name)) else {"name": name}
    datasets = require(f"{name}: no such file; a data set on the Hub", "datasets", "datasets")
    try:
        splits = datasets.load_dataset(
            parts["name"], parts.get("subset"), revision=parts.get("revision")
        )
    except Exception as error:  # The Hub's client raises many unrelated kinds.
        cause = f"no such file, nor a data set on the Hugging Face Hub ({first_line(error)})"
        raise reading.error("", cause) from None
    split = parts.get("split") or _split_for(role, list(splits), f"{name}:SPLIT", reading)
    if split not in splits:
        raise reading.error("", f"no such split; choose from {', '.join(splits)}")
    return splits[split]
