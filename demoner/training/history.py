"""The training curves: kept for `history.json`, and sent to one of accelerate's trackers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from accelerate import Accelerator, tracking

from demoner.errors import DemonerError, unknown_name
from demoner.runtime.reporting import notice

FORMAT_VERSION = 1


class History:
    """One entry for each step. The steps are numbered on through all the stages of a run."""

    def __init__(self) -> None:
        self.steps: list[dict[str, Any]] = []
        self._trackers: list[Any] = []

    @property
    def is_logged(self) -> bool:
        return bool(self._trackers)

    def add_step(self, stage: str, loss: float, learning_rate: float) -> None:
        self.steps.append({"step": len(self.steps) + 1, "stage": stage})
        self.add(loss=loss, learning_rate=learning_rate)

    def add(self, **figures: float) -> None:
        """Add figures to the latest step."""
        if not self.steps:  # A tagger from a base may have taken none.
            return
        self.steps[-1] |= figures
        for tracker in self._trackers:
            tracker.log(figures, step=len(self.steps))

    def report(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "steps": self.steps}

    @contextmanager
    def logged(self, tracker: str | None, folder: Path) -> Iterator[None]:
        """Trackers that write files, as TensorBoard does, write them under `folder`."""
        if tracker is not None:
            accelerator = Accelerator(log_with=tracker, project_dir=str(folder))
            accelerator.init_trackers("demoner")
            self._trackers = accelerator.trackers
            if tracking.LOGGER_TYPE_TO_CLASS[tracker].requires_logging_directory:
                notice(f"logging with {tracker} in {folder}")
            else:
                notice(f"logging with {tracker}")
        try:
            yield
        finally:
            # Accelerator.end_training would also disconnect the processes from each other.
            while self._trackers:
                self._trackers.pop().finish()


def check_tracker(name: str | None) -> None:
    if name is None:
        return
    if name not in tracking.LOGGER_TYPE_TO_CLASS:
        raise unknown_name("tracker", name, tracking.LOGGER_TYPE_TO_CLASS)
    installed = [str(tracker) for tracker in tracking.get_available_trackers()]
    if name in tracking.LoggerType and name not in installed:
        raise DemonerError(f"--log-with {name} needs that package; run: pip install {name}")
