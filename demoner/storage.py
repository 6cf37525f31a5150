"""Atomic, versioned writes: a reader sees the old content or the new, never a part."""

import json
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from demoner.errors import DemonerError, first_line


def _hidden_sibling(path: Path, purpose: str) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{purpose}")


def check_writable(path: Path) -> None:
    """Fail now, leaving nothing behind, if `path` could not be created later."""
    parent = next(folder for folder in path.resolve().parents if folder.exists())
    try:
        with tempfile.TemporaryDirectory(dir=parent):
            pass
    except OSError as error:
        raise DemonerError(f"cannot write {path}: {parent}: {error.strerror}") from None


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a path to write; it takes `path`'s place if the block ends well."""
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device, such as /dev/stdout, must not be replaced.
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _hidden_sibling(path, "partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path, *, replace: bool) -> Iterator[Path]:
    """Yield a folder to fill; it takes `path`'s place if the block ends well."""
    path = path.resolve()
    draft, old = _hidden_sibling(path, "partial"), _hidden_sibling(path, "old")
    draft.mkdir(parents=True)
    try:
        yield draft
        if replace and path.exists():
            path.rename(old)
        elif path.exists():
            path.rmdir()  # Fails unless empty, so a run that finished meanwhile is safe.
        draft.rename(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def write_json(path: Path, content: Any) -> None:
    with atomic_file(path) as draft:
        text = json.dumps(content, ensure_ascii=False, indent=1) + "\n"
        draft.write_text(text, "utf-8", "backslashreplace")  # A lone surrogate becomes its escape.


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise DemonerError(f"{path}: cannot be read ({first_line(error)})") from None


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    content = read_json(path)
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise DemonerError(f"{path}: has no format_version")
    if version > newest:
        raise DemonerError(
            f"{path}: format version {version} is newer than this release reads ({newest}); "
            "upgrade demoner"
        )
    return dict(content)
