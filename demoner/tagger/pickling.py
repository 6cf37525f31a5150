"""A model as the files of its folder, so that it can go to another process or machine."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from demoner.settings import RunSettings
from demoner.tagger.loading import load
from demoner.tagger.model import Storable


def packed(model: Storable) -> dict[str, bytes]:
    with TemporaryDirectory() as folder:
        model.write(Path(folder))
        files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def unpacked(files: dict[str, bytes], running: RunSettings, **functions: Any) -> Storable:
    # Windows cannot delete the weights while they are mapped into memory.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
        return load(Path(folder), running, **functions)
