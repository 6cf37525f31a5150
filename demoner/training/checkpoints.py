"""A running training's temporary state, from which `--resume` goes on."""

import glob
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from demoner.errors import DemonerError, first_line
from demoner.runtime.reporting import notice
from demoner.runtime.storage import atomic_file, read_json, write_json
from demoner.runtime.workers import Workers

_RUN_FILE = "run.json"
_SUFFIX = ".checkpoint"
# Training runs 30 times as long as a save takes. The first save's time is guessed from this speed.
_WORK_PER_SAVE = 30
_BYTES_A_SECOND = 300e6
_SHORTEST_INTERVAL = 2.0


def checkpoint_folder(output: Path) -> Path:
    output = output.resolve()
    return output.with_name(f".{output.name}{_SUFFIX}")


def newest_unfinished(parent: Path) -> Path | None:
    """The output of the run under `parent` that stopped last."""
    folders = list(parent.glob(f".*{_SUFFIX}"))
    if not folders:
        return None
    newest = max(folders, key=lambda folder: folder.stat().st_mtime)
    return parent / newest.name.removeprefix(".").removesuffix(_SUFFIX)


class Checkpoints:
    """Each training's state, and each finished trial's or fold's result, under its job's name.

    With no output folder, nothing is kept.
    """

    def __init__(self, output: Path | None = None) -> None:
        self._folder = checkpoint_folder(output) if output else None
        self._saved_at = time.monotonic()
        self._save_seconds: float | None = None
        self._has_warned = False

    @contextmanager
    def during(
        self, workers: Workers, identity: Mapping[str, Any], *, resume: bool
    ) -> Iterator[None]:
        """Around a whole run, saving included. Only a stopped run leaves its checkpoint.

        `identity` holds all that decides the weights. A resumed run's must be the same.
        """
        folder = self._folder
        if folder is None:
            yield
            return
        workers.on_first(lambda: self._begin(folder, identity, resume))
        try:
            yield
        except BaseException:
            has_progress = any(path.name != _RUN_FILE for path in folder.glob("*"))
            if not has_progress:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        workers.on_first(lambda: shutil.rmtree(folder, ignore_errors=True))

    def _begin(self, folder: Path, identity: Mapping[str, Any], resume: bool) -> None:
        run_file = folder / _RUN_FILE
        if not run_file.exists():
            if resume:
                notice("there is no checkpoint to resume, so training starts from the beginning")
        elif not resume:
            notice("starting anew; --resume would have gone on from the stopped run's checkpoint")
        elif (stopped := _read(run_file, read_json)) is not None:
            _check_same_run(stopped, identity)
            return
        shutil.rmtree(folder, ignore_errors=True)
        with self._despite_a_full_disk():
            write_json(run_file, identity)

    def is_due(self, state_bytes: int) -> bool:
        if self._folder is None:
            return False
        save_seconds = self._save_seconds or state_bytes / _BYTES_A_SECOND
        interval = max(_SHORTEST_INTERVAL, _WORK_PER_SAVE * save_seconds)
        return time.monotonic() - self._saved_at >= interval

    def save(self, name: str, state: Mapping[str, Any]) -> None:
        if self._folder is None:
            return
        started = time.monotonic()
        with self._despite_a_full_disk(), atomic_file(self._folder / f"{name}.pt") as draft:
            torch.save(state, draft)
        self._saved_at = time.monotonic()
        self._save_seconds = self._saved_at - started

    def load(self, name: str) -> dict[str, Any] | None:
        if self._folder is None:
            return None
        return _read(self._folder / f"{name}.pt", _load_tensors)

    def remembered(self, name: str, compute: Callable[[], Any], *, write: bool) -> Any:
        """`compute`'s JSON result, read from disk if an earlier run already computed it."""
        if self._folder is None:
            return compute()
        path = self._folder / f"{name}.json"
        if (stored := _read(path, read_json)) is not None:
            return stored
        result = compute()
        if write:
            with self._despite_a_full_disk():
                write_json(path, result)
            _remove_trainings(self._folder, name)
        return result

    @contextmanager
    def _despite_a_full_disk(self) -> Iterator[None]:
        try:
            yield
        except (OSError, RuntimeError) as error:  # torch.save raises RuntimeError.
            if not self._has_warned:
                notice(
                    f"warning: cannot write a checkpoint in {self._folder} (is the disk full? "
                    f"{first_line(error)}); training goes on, but the model will need room too"
                )
            self._has_warned = True


def _check_same_run(stopped: Mapping[str, Any], identity: Mapping[str, Any]) -> None:
    if changed := [key for key in identity if stopped.get(key) != identity[key]]:
        raise DemonerError(
            f"cannot resume: {', '.join(changed)} changed since the run stopped; "
            "change that back, or start anew without --resume"
        )


def _load_tensors(path: Path) -> Any:
    return torch.load(path, map_location="cpu", weights_only=True)


def _read(path: Path, reader: Callable[[Path], Any]) -> Any:
    """None for a file that is absent or damaged. Doing its work again gives the same weights."""
    if not path.exists():
        return None
    try:
        return reader(path)
    except Exception:  # A cut-off file can make torch raise almost any kind of error.
        notice(f"warning: the checkpoint {path} is damaged, so its work is done again")
        return None


def _remove_trainings(folder: Path, name: str) -> None:
    """Remove a finished job's state, and that of the jobs named after it, such as its rounds."""
    for pattern in (f"{glob.escape(name)}.pt", f"{glob.escape(name)} *.pt"):
        for path in folder.glob(pattern):
            path.unlink(missing_ok=True)
