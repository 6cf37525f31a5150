"""Atomic, versioned writes: a reader sees the old content or the new, never a part."""

import glob
import json
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from demoner.errors import DemonerError, first_line


def _hidden_sibling(path: Path, purpose: str) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}-{uuid.uuid4().hex[:8]}.{purpose}")


def clear_leftovers(path: Path) -> None:
    """Remove the drafts of `path` that killed processes left, and undo a half-done replacement."""
    name = re.escape(path.name)
    ours = re.compile(rf"\.{name}\.(?P<pid>\d+)-[0-9a-f]{{8}}\.(?P<purpose>partial|old)")
    for sibling in path.parent.glob(f".{glob.escape(path.name)}.*"):
        match = ours.fullmatch(sibling.name)
        if not match or psutil.pid_exists(int(match["pid"])):
            continue
        with suppress(OSError):
            if match["purpose"] == "old" and not path.exists():
                sibling.rename(path)
            elif sibling.is_dir():
                shutil.rmtree(sibling)
            else:
                sibling.unlink()


def check_not_an_input(output: Path | None, *inputs: Any) -> None:
    """Refuse to write over any of `inputs` that is a path. A dash stands for standard input."""
    if output is None:
        return
    for name in inputs:
        try:
            status = os.fstat(0) if str(name) == "-" else Path(name).stat()
            is_same = os.path.samestat(status, output.stat())
        except (OSError, TypeError):  # One of the two does not exist, or the input is no path.
            continue
        if is_same:
            raise DemonerError(f"{output} is also an input of this command; choose another output")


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
    clear_leftovers(path)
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
    draft = _hidden_sibling(path, "partial")
    old = _hidden_sibling(path, "old")
    draft.mkdir(parents=True)
    try:
        yield draft
        if replace and path.exists():
            path.rename(old)
        elif path.exists():
            path.rmdir()  # This fails, as it should, if another run saved here meanwhile.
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
    check_version(path, version, newest)
    return dict(content)


def check_version(path: Path, version: int, newest: int) -> None:
    if version > newest:
        raise DemonerError(
            f"{path}: format version {version} is newer than this release reads ({newest}); "
            "upgrade demoner"
        )
