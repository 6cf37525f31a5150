"""Loading from Hugging Face names and folders, quietly and with one-line errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers

from demoner.errors import DemonerError, first_line


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide load reports: leaving out a checkpoint's own head is what we mean to do."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load(auto_class: Any, name: str, kind: str = "encoder", **options: Any) -> Any:
    try:
        with quiet_transformers():
            return auto_class.from_pretrained(name, trust_remote_code=False, **options)
    except (
        Exception
    ) as error:  # A damaged file surfaces as any kind, the tokenizer's as a bare one.
        raise DemonerError(
            f"cannot load the {kind} {name!r} from a folder or the Hugging Face Hub: "
            f"{first_line(error)}"
        ) from None
