"""Where a model folder may be written, and writing it there whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from uuid import uuid4

from demoner.errors import DemonerError, first_line
from demoner.runtime.storage import atomic_folder, check_writable, clear_leftovers
from demoner.store.files import is_model_folder
from demoner.store.users_files import keep_users_files, users_files

RUNS = Path("runs")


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
            if not is_model_folder(path):
                raise DemonerError(f"{path} holds files but no model; choose another output folder")
            if not overwrite:
                raise DemonerError(f"{path} already holds a model; --overwrite replaces it")
            users_files(path)  # This refuses a file of theirs that a new model might replace.
        check_writable(path)
    except OSError as error:
        raise DemonerError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def new_folder(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a folder to fill; it becomes the model folder `path` if the block ends well."""
    check_destination(path, overwrite=overwrite)
    try:
        with atomic_folder(path, replace=overwrite) as draft:
            yield draft
            if overwrite and path.exists():
                keep_users_files(path, draft)
    except DemonerError:
        raise
    except Exception as error:  # On a full disk, each library raises an error of its own kind.
        message = f"cannot write {path}: {first_line(error)}"
        if overwrite and path.exists():
            message += "; the model that was there is unchanged"
        raise DemonerError(message) from None
