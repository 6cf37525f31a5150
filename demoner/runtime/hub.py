"""Loading from Hugging Face names and folders, quietly and with one-line errors."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import transformers
from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

from demoner.errors import DemonerError, first_line
from demoner.runtime.extras import require


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the warnings about unused weights, since we leave a model's own head out on purpose."""
    logging = transformers.logging
    verbosity = logging.get_verbosity()
    had_progress_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_progress_bars:
            logging.enable_progress_bar()


_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_VOCABULARY_FILES = ("tokenizer.json", "vocab.txt")
_TOKENIZER_CONFIG = "tokenizer_config.json"
_OTHER_TOKENIZER_FILES = ["added_tokens.json", "special_tokens_map.json", "chat_template.jinja"]
# Otherwise a model on a GPU fetches its kernels from the Hub, and fails where that is out of reach.
NO_KERNELS = {"use_kernels": False}


@contextmanager
def loading(name: str, kind: str) -> Iterator[None]:
    try:
        with quiet_transformers():
            yield
    except Exception as error:  # A damaged file can raise any kind of error, even a bare one.
        if type(error).__name__ in ("OutOfMemoryError", "AcceleratorError"):
            raise  # The GPU failed, and the files may be sound.
        if re.search("(?i)sentencepiece|protobuf|tiktoken", str(error)):
            purpose = f"the tokenizer of {name!r}, read by sentencepiece and protobuf,"
            for library in ("sentencepiece", "google.protobuf"):
                require(purpose, library, "sentencepiece")
        raise DemonerError(
            f"cannot load the {kind} {name!r} from a folder or the Hugging Face Hub: "
            f"{first_line(error)}"
        ) from None


def _cached_folder(name: str) -> Path | None:
    """The model's folder in the Hub's cache, if it has the config, weights and a vocabulary."""
    if Path(name).is_dir():
        return None
    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError:  # It is a path, and no name on the Hub.
        return None
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_weights = any((folder / file).is_file() for file in _WEIGHT_FILES)
    has_vocabulary = any((folder / file).is_file() for file in _VOCABULARY_FILES)
    return folder if has_weights and has_vocabulary else None


def load(auto_class: Any, name: str, kind: str = "encoder", **options: Any) -> Any:
    """A model that is in the cache is loaded from there, which needs no network."""
    with loading(name, kind):
        source = str(_cached_folder(name) or name)
        return auto_class.from_pretrained(source, trust_remote_code=False, **options)


def load_weights(auto_class: Any, name: str, kind: str = "encoder", **options: Any) -> Any:
    return load(auto_class, name, kind, **NO_KERNELS, **options)


def load_tokenizer(name: str, kind: str = "encoder") -> Any:
    if folder := _cached_folder(name):
        _complete_tokenizer_files(name, folder)
    tokenizer = load(transformers.AutoTokenizer, name, kind)
    # With no vocabulary file, transformers makes a tokenizer that knows only special tokens.
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 2:
        raise DemonerError(
            f"cannot load the {kind} {name!r}: it has no tokenizer.json or vocabulary"
        )
    if _lacks_tokenizer_config(name) and _lower_cases_a_cased_vocabulary(tokenizer):
        return load(transformers.AutoTokenizer, name, kind, do_lower_case=False)
    return tokenizer


@cache
def _complete_tokenizer_files(name: str, folder: Path) -> None:
    """Another program may have cached only some files, and a missing config is taken as none.

    The cache also records which files a model does not have, so the Hub is asked only once.
    """
    if try_to_load_from_cache(name, _TOKENIZER_CONFIG) is not None:
        return
    with suppress(Exception):  # The model has no config, or the Hub cannot be reached.
        hf_hub_download(name, _TOKENIZER_CONFIG, revision=folder.name)
        snapshot_download(name, revision=folder.name, allow_patterns=_OTHER_TOKENIZER_FILES)


def _lacks_tokenizer_config(name: str) -> bool:
    if Path(name).is_dir():
        return not Path(name, _TOKENIZER_CONFIG).is_file()
    return not isinstance(try_to_load_from_cache(name, _TOKENIZER_CONFIG), str)


def _lower_cases_a_cased_vocabulary(tokenizer: Any) -> bool:
    """With no config, BERT's tokenizer lower-cases, and could never give a capitalised subword."""
    if not getattr(tokenizer, "do_lower_case", False):
        return False
    capitalised = sum(subword.isalpha() and subword.istitle() for subword in tokenizer.get_vocab())
    return capitalised > len(tokenizer) / 100


def keep_layers(config: Any, count: int) -> None:
    """Make `config` describe only the model's lowest `count` layers."""
    config.num_hidden_layers = count
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:count]
