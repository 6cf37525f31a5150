"""A running training's temporary state, from which `--resume` goes on."""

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
    found = max(parent.glob(f".*{_SUFFIX}"), key=lambda path: path.stat().st_mtime, default=None)
    return parent / found.name[1:].removesuffix(_SUFFIX) if found else None


class Checkpoints:
    """With no output folder, nothing is kept."""

    def __init__(self, output: Path | None) -> None:
        self._folder = checkpoint_folder(output) if output else None
        self._saved_at = time.monotonic()
        self._save_seconds: float | None = None
        self._has_warned = False

    @contextmanager
    def during(
        self, workers: Workers, identity: Mapping[str, Any], *, resume: bool
    ) -> Iterator[None]:
        """Around a whole run, saving included. Only a stopped run leaves its checkpoint."""
        workers.on_first(lambda: self.begin(identity, resume=resume))
        try:
            yield
        except BaseException:
            self.remove_if_unused()
            raise
        workers.on_first(self.remove)

    def begin(self, identity: Mapping[str, Any], *, resume: bool) -> None:
        """`identity` holds all that decides the weights; a resumed run's must be the same."""
        if self._folder is None:
            return
        run_file = self._folder / _RUN_FILE
        if resume and run_file.exists():
            before = read_json(run_file)
            if changed := [key for key in identity if before.get(key) != identity[key]]:
                raise DemonerError(
                    f"cannot resume: {', '.join(changed)} changed since the run stopped; "
                    "change that back, or start anew without --resume"
                )
            return
        if resume:
            notice("there is no checkpoint to resume from, so training starts from the beginning")
        elif run_file.exists():
            notice("starting anew; --resume would have gone on from the stopped run's checkpoint")
        self.remove()
        with self._despite_a_full_disk():
            write_json(run_file, identity)

    def is_due(self, state_bytes: int) -> bool:
        cost = self._save_seconds or state_bytes / _BYTES_A_SECOND
        interval = max(_SHORTEST_INTERVAL, _WORK_PER_SAVE * cost)
        return self._folder is not None and time.monotonic() - self._saved_at >= interval

    def save(self, stage: str, state: Mapping[str, Any]) -> None:
        if self._folder is not None:
            started = time.monotonic()
            with self._despite_a_full_disk(), atomic_file(self._folder / f"{stage}.pt") as draft:
                torch.save(state, draft)
            self._saved_at = time.monotonic()
            self._save_seconds = self._saved_at - started

    def load(self, stage: str) -> Any:
        if self._folder is None or not (path := self._folder / f"{stage}.pt").exists():
            return None
        return torch.load(path, map_location="cpu", weights_only=True)

    def remembered(self, stage: str, compute: Callable[[], Any], *, write: bool) -> Any:
        """`compute`'s JSON result, read from disk if an earlier run already computed it."""
        if self._folder is None:
            return compute()
        if (path := self._folder / f"{stage}.json").exists():
            return read_json(path)
        result = compute()
        if write:
            with self._despite_a_full_disk():
                write_json(path, result)
            (self._folder / f"{stage}.pt").unlink(missing_ok=True)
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

    def remove(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)

    def remove_if_unused(self) -> None:
        if self._folder is not None and len(list(self._folder.glob("*"))) <= 1:
            self.remove()
