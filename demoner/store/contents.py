"""Whether the files that a manifest lists are whole."""

import zlib
from pathlib import Path

import safetensors

from demoner.errors import DemonerError
from demoner.runtime.storage import read_json
from demoner.store.manifest import Manifest, damaged

_BINARY_SUFFIXES = (".safetensors", ".onnx", ".data")


def checksum(path: Path) -> str:
    """CRC-32. A text file's line ends do not count, since git may change them and do no harm."""
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            if path.suffix not in _BINARY_SUFFIXES:
                chunk = chunk.replace(b"\r", b"")
            crc = zlib.crc32(chunk, crc)
    return f"{crc:08x}"


def check_files(folder: Path, manifest: Manifest) -> None:
    """Refuse a folder with a missing or damaged file, around which transformers might guess."""
    for name, expected in manifest.files.items():
        path = folder / name
        if not path.is_file() or path.stat().st_size == 0:
            raise damaged(folder, f"{name} is missing or empty")
        is_whole = checksum(path) == expected if expected else _opens(path)
        if not is_whole:
            raise damaged(folder, f"{name} is not as it was saved")


def _opens(path: Path) -> bool:
    """The nearest check there is for a file with no checksum."""
    try:
        if path.suffix == ".safetensors":
            safetensors.safe_open(path, "numpy")
        elif path.suffix == ".json":
            return bool(read_json(path))
    except (DemonerError, safetensors.SafetensorError):
        return False
    return True
