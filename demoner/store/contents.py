"""Which files of a model folder are ours, and whether they are whole."""

import os
import shutil
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors

from demoner.errors import DemonerError
from demoner.runtime.storage import read_json

DESCRIPTION_FILE = "demoner.json"
CARD_FILE = "README.md"

_TRAINED = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
_EXPORTED = ("model.onnx", "model.onnx.data", "tokenizer.json")
# Every name that we write at the top of a folder, or that loading would read there.
_RESERVED = {
    *(DESCRIPTION_FILE, CARD_FILE, *_TRAINED, *_EXPORTED, "head.safetensors", "retriever"),
    *("metrics.json", "search.json", "folds.json", "history.json", "chat_template.jinja"),
    *("special_tokens_map.json", "added_tokens.json", "terms.json", "retyper"),
}


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            # Git may change the line ends of a text file, which does it no harm.
            is_text = path.suffix not in (".safetensors", ".onnx", ".data")
            checksum = zlib.crc32(chunk.replace(b"\r", b"") if is_text else chunk, checksum)
    return f"{checksum:08x}"


def _files(folder: Path) -> list[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in found)


def checksums(folder: Path) -> dict[str, str]:
    """The CRC-32 of each file but the model card, which the user is free to edit."""
    return {name: _checksum(folder / name) for name in _files(folder) if name != CARD_FILE}


def check_contents(folder: Path, description: Mapping[str, Any]) -> None:
    """Refuse a folder with a missing or damaged file, around which transformers might guess."""
    listed = description.get("files")
    if not isinstance(listed, dict):
        # An early folder lists no files, so we check those that it cannot do without.
        retriever = [f"retriever/{name}" for name in _TRAINED if (folder / "retriever").exists()]
        trained = [*_TRAINED, "head.safetensors", *retriever]
        listed = dict.fromkeys(_EXPORTED if "export" in description else trained)
    for name, checksum in listed.items():
        path = folder / name
        if not (path.is_file() and path.stat().st_size):
            raise DemonerError(f"{folder}: the model is damaged ({name} is missing or empty)")
        if not (_checksum(path) == checksum if checksum else _opens(path)):
            raise DemonerError(f"{folder}: the model is damaged ({name} is not as it was saved)")


def _opens(path: Path) -> bool:
    try:
        if path.suffix == ".safetensors":
            safetensors.safe_open(path, "numpy")
        return path.suffix != ".json" or bool(read_json(path))
    except (DemonerError, safetensors.SafetensorError):
        return False


def users_files(folder: Path) -> list[str]:
    """The files in a model folder that we did not write. A new model must leave room for them."""
    try:
        ours = {DESCRIPTION_FILE, CARD_FILE, *read_json(folder / DESCRIPTION_FILE)["files"]}
    except (DemonerError, KeyError, TypeError):
        ours = {name for name in _files(folder) if name.partition("/")[0] in _RESERVED}
    theirs = [name for name in _files(folder) if name not in ours]
    if clashes := [name for name in theirs if name in _RESERVED]:
        raise DemonerError(
            f"{folder} holds {', '.join(clashes)}, which demoner did not write and a new model "
            "might replace; move that away, or choose another output folder"
        )
    return theirs


def keep_users_files(folder: Path, draft: Path) -> None:
    """Put the user's files into the new model's `draft` too. `folder` stays whole meanwhile."""
    for name in users_files(folder):
        if (target := draft / name).exists():
            raise DemonerError(f"the new model would replace {folder / name}; move that away")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(folder / name, target, follow_symlinks=False)
        except (OSError, NotImplementedError):  # Some file systems have no hard links.
            shutil.copy2(folder / name, target, follow_symlinks=False)
