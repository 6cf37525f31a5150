"""Loading from Hugging Face names and folders, quietly and with one-line errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import try_to_load_from_cache

from demoner.errors import DemonerError, first_line
from demoner.runtime.extras import require


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the warnings about unused weights, since we leave a model's own head out on purpose."""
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


_WHOLE_MODEL = (
    ("model.safetensors", "pytorch_model.bin"),
    ("tokenizer.json", "vocab.txt"),
)
# Otherwise a model on a GPU fetches its kernels from the Hub, and fails where that is out of reach.
NO_KERNELS = {"use_kernels": False}


@contextmanager
def loading(name: str, kind: str) -> Iterator[None]:
    try:
        with quiet_transformers():
            yield
    except Exception as error:  # A damaged file can raise any kind of error, even a bare one.
        if re.search("(?i)sentencepiece|protobuf|tiktoken", str(error)):
            purpose = f"the tokenizer of {name!r}, read by sentencepiece and protobuf,"
            for library in ("sentencepiece", "google.protobuf"):
                require(purpose, library, "sentencepiece")
        raise DemonerError(
            f"cannot load the {kind} {name!r} from a folder or the Hugging Face Hub: "
            f"{first_line(error)}"
        ) from None


def _downloaded(name: str) -> str:
    """The model's folder in the Hub's cache if it is whole, so that loading needs no network."""
    with suppress(ValueError):  # A path is not a name on the Hub.
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            folder = Path(config).parent
            if all(any((folder / file).is_file() for file in either) for either in _WHOLE_MODEL):
                return name if Path(name).is_dir() else str(folder)
    return name


def load(auto_class: Any, name: str, kind: str = "encoder", **options: Any) -> Any:
    with loading(name, kind):
        return auto_class.from_pretrained(_downloaded(name), trust_remote_code=False, **options)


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
