"""Loading from Hugging Face names and folders, quietly and with one-line errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import transformers

from demoner.errors import DemonerError, first_line

_NEEDS_SENTENCEPIECE = re.compile("(?i)sentencepiece|protobuf|tiktoken")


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


# Otherwise a model on a GPU fetches its kernels from the Hub, and fails where that is out of reach.
NO_KERNELS = {"use_kernels": False}


def load(auto_class: Any, name: str, kind: str = "encoder", **options: Any) -> Any:
    try:
        with quiet_transformers():
            return auto_class.from_pretrained(name, trust_remote_code=False, **options)
    except Exception as error:  # A damaged file can raise any kind of error, even a bare one.
        if _NEEDS_SENTENCEPIECE.search(str(error)) and not _has_sentencepiece():
            raise DemonerError(
                f"the tokenizer of {name!r} needs sentencepiece and protobuf; "
                "in demoner's folder, run: pip install '.[sentencepiece]'"
            ) from None
        raise DemonerError(
            f"cannot load the {kind} {name!r} from a folder or the Hugging Face Hub: "
            f"{first_line(error)}"
        ) from None


def load_weights(auto_class: Any, name: str, kind: str = "encoder", **options: Any) -> Any:
    return load(auto_class, name, kind, **NO_KERNELS, **options)


def load_tokenizer(name: str, kind: str = "encoder") -> Any:
    tokenizer = load(transformers.AutoTokenizer, name, kind)
    # With no vocabulary file, transformers makes a tokenizer that knows only special tokens.
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 2:
        raise DemonerError(
            f"cannot load the {kind} {name!r}: it has no tokenizer.json or vocabulary"
        )
    return tokenizer


def keep_layers(config: Any, count: int) -> None:
    """Make `config` describe only the model's lowest `count` layers."""
    config.num_hidden_layers = count
    if kinds := getattr(config, "layer_types", None):
        config.layer_types = kinds[:count]


def _has_sentencepiece() -> bool:
    return (
        transformers.utils.is_sentencepiece_available()
        and transformers.utils.is_protobuf_available()
    )
