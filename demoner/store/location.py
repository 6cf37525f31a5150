"""Recognising a model folder, and finding where one may be written, without torch."""

from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from demoner.errors import DemonerError
from demoner.runtime.storage import check_version, check_writable, clear_leftovers, read_versioned
from demoner.store.contents import DESCRIPTION_FILE, users_files

FORMAT_VERSION = 4
EXPORT_VERSION = 1
RUNS = Path("runs")


def read_description(path: Path) -> dict[str, Any]:
    if not (path / DESCRIPTION_FILE).is_file():
        cause = f"it has no {DESCRIPTION_FILE}" if path.is_dir() else "no such folder"
        raise DemonerError(f"{path} is not a demoner model: {cause}")
    description = read_versioned(path / DESCRIPTION_FILE, FORMAT_VERSION)
    if not isinstance(description.get("labels"), list):
        raise DemonerError(f"{path}: the model folder is damaged (it lists no labels)")
    export = description.get("export", {"version": EXPORT_VERSION})
    if not (isinstance(export, dict) and isinstance(export.get("version"), int)):
        raise DemonerError(f"{path}: the exported model is damaged (it has no version)")
    check_version(path, export["version"], EXPORT_VERSION)
    return description


def fresh_destination() -> Path:
    return RUNS / f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{uuid4().hex[:4]}"


def check_destination(path: Path, *, overwrite: bool) -> None:
    """Only a model folder is ever replaced, and only when asked."""
    try:
        clear_leftovers(path.resolve())
        if path.exists() and not path.is_dir():
            raise DemonerError(f"cannot write a model folder at {path}: it is a file")
        if path.is_dir() and Path.cwd().is_relative_to(path.resolve()):
            raise DemonerError(f"cannot make {path} a model folder: it holds the working folder")
        if path.is_dir() and any(path.iterdir()):
            if not (path / DESCRIPTION_FILE).is_file():
                raise DemonerError(f"{path} holds files but no model; choose another output folder")
            if not overwrite:
                raise DemonerError(f"{path} already holds a model; --overwrite replaces it")
            users_files(path)
        check_writable(path)
    except OSError as error:
        raise DemonerError(f"cannot write {path}: {error.strerror}") from None
