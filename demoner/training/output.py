"""One run at a time writes to an output folder, and to the checkpoint beside it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from demoner.errors import DemonerError
from demoner.runtime.workers import Workers
from demoner.store.location import check_destination


@contextmanager
def reserved(
    output: Path | None,
    workers: Workers,
    *,
    overwrite: bool,
    check: Callable[..., None] = check_destination,
) -> Iterator[None]:
    """Keep other runs away from `output`. One that is in use is refused.

    `check(folder, overwrite=...)` refuses a folder that may not be written, by default as a model.
    """
    with ExitStack() as held:

        def reserve(folder: Path) -> None:
            check(folder, overwrite=overwrite)
            held.enter_context(_locked(folder))
            # Another run may have saved its model just before it let go of the lock.
            check(folder, overwrite=overwrite)

        if output is not None:
            workers.on_first(lambda: reserve(output))
        yield


@contextmanager
def _locked(output: Path) -> Iterator[None]:
    """The system frees the lock of a killed run, so the file that it leaves blocks no one."""
    resolved = output.resolve()
    path = resolved.with_name(f".{resolved.name}.lock")
    new_folders = [folder for folder in path.parents if not folder.exists()]
    lock = filelock.FileLock(path)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise DemonerError(
            f"another run is writing to {output}; wait for it, or choose another --output"
        ) from None
    except OSError as error:
        raise DemonerError(f"cannot write {output}: {error.strerror}") from None
    try:
        yield
    finally:
        # The file is deleted while it is still locked, or it might be the next run's by then.
        with suppress(OSError):  # Windows refuses that, and filelock deletes it there.
            path.unlink()
        lock.release()
        with suppress(OSError):  # Only empty folders are removed.
            for folder in new_folders:
                folder.rmdir()
