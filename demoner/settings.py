"""Every setting, under the one name that it has as a flag, a YAML key and a Python argument."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from demoner.errors import DemonerError, first_line, unknown_name


def _pairs(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    pairs = [item.partition("=") for item in value.split(",")]
    if not all(key.strip() and word.strip() for key, _, word in pairs):
        raise ValueError("write it as NAME=value,NAME=value")
    return {key.strip(): word.strip() for key, _, word in pairs}


def _names(value: Any) -> Any:
    if isinstance(value, int):
        value = str(value)
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _device(value: Any) -> str:
    name = str(value)  # It may be a torch.device.
    if not re.fullmatch("auto|cpu|mps|cuda(:[0-9]{1,2})?", name.lower()):
        raise ValueError("choose from auto, cpu, cuda, cuda:N and mps")
    return name.lower()


Device = Annotated[str, BeforeValidator(_device)]
Pairs = Annotated[dict[str, str], BeforeValidator(_pairs)]
Names = Annotated[list[str | int], BeforeValidator(_names)]
Location = Annotated[str, BeforeValidator(_path), Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
Score = Annotated[float, Field(ge=0, le=100)]
Format = Literal["conll", "jsonl", "json", "csv", "brat", "parquet", "dataset", "text"]


def setting(default: Any, description: str) -> Any:
    return Field(default=default, description=description)


class ReadSettings(BaseModel):
    """Overrides for what the readers otherwise recognise from a file's content."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Format | None = setting(None, "the data's format (default: from the content)")
    columns: Names | None = setting(
        None, "WORD,TAG[,SENTENCE]: the columns or fields to read, by name or number from 1"
    )
    encoding: str | None = setting(None, "the data's text encoding, such as gb18030")
    label_names: Names | None = setting(None, "names of integer tags, in order: O,B-PER,I-PER")
    label_map: Pairs = setting({}, "rename types on reading: PERSON=PER,DATE=O,*=MISC")


class RunSettings(BaseModel):
    """Where a model runs."""

    device: Device = setting("auto", "auto, cpu, cuda, cuda:N or mps; auto takes a GPU if it can")
    threads: Count | None = setting(None, "CPU threads a process (default: all cores)")


class DemoSettings(RunSettings, ReadSettings):
    """How demonstrations are chosen, for a tagger or for a prompt."""

    demos: Any = setting(None, "labelled sentences to show, instead of training sentences")
    label_words: Pairs = setting({}, "how demonstrations name the types: PER=person,...")
    label_style: Literal["words", "data"] = setting(
        "words", "name the other types in plain words, or as the data spells them"
    )
    retrieval_model: Location | None = setting(None, "the model behind sbert or bertscore")
    shots: Count = setting(1, "for kshot and lsp, the mentions of each type")
    proportion: Rate = setting(0.5, "for lsp, the share of the types in a subset")
    partitions: Annotated[int, Field(ge=1, le=100)] = setting(2, "for lsp, the partitions")
    keep_empty_copies: bool = setting(False, "for lsp, keep every copy that has no span left")
    seed: Annotated[int, Field(ge=0, lt=2**63)] = setting(42, "the seed of every random choice")


class Settings(DemoSettings):
    """A training run. The defaults are the `fast` recipe."""

    train: Any = setting(None, "training data (default: the embedded example corpus)")
    dev: Any = setting(None, "data to choose demonstrations or the best epoch on")
    test: Any = setting(None, "data to score the finished tagger on")
    unlabeled: Any = setting(None, "raw text to learn from too, by self-training")
    rounds: Count = setting(4, "with unlabeled, the rounds, each on up to 1,200 sentences")
    output: Location | None = setting(None, "the model folder (default: a new one under runs/)")
    overwrite: bool = setting(False, "replace the model already in the output folder")
    resume: bool = setting(False, "go on from a stopped run's last checkpoint")
    folds: Annotated[int, Field(ge=2)] | None = setting(
        None, "also cross-validate on the training data, with this many folds"
    )

    strategy: str | Callable[..., Any] = setting(
        "popular",
        "none, random, popular, search, sbert, bertscore, kshot, lsp, noise, or module:function",
    )
    template: str | Callable[..., Any] = setting(
        "context", "no-context, context, lexical, structure, their -all forms, or module:function"
    )
    label_tokens: Literal["text", "vocabulary"] = setting(
        "text", "tokenise a type's name, or look it up as one entry (often [UNK])"
    )
    search: Literal["fast", "exhaustive"] = setting("fast", "how the search strategy searches")
    top_k: Count = setting(3, "mentions of each type that the search considers")
    max_combinations: Count = setting(256, "the most trainings an exhaustive search may run")

    encoder: Location = setting("bert-base-cased", "a Hugging Face encoder's name or folder")
    source: Location | None = setting(None, "a trained tagger to adapt: its folder or name")
    transfer: Literal["embedder", "full"] = setting(
        "embedder", "take the source's encoder alone, or its head and CRF too"
    )

    recipe: Literal["fast", "paper"] = setting("fast", "the defaults for the other settings")
    attention: Literal["one-way", "full"] = setting(
        "one-way", "whether demonstrations also attend to the input (full)"
    )
    demo_refresh: Annotated[int, Field(ge=0)] = setting(
        5, "encode a fixed one-way demonstration once in this many steps; 0 trains through it"
    )
    recase: bool = setting(True, "read a word in the letter case that the vocabulary knows")
    word_state: Literal["ends", "first"] = setting(
        "ends", "tag a word from its first and last subwords, or from its first"
    )
    drop_layers: Annotated[float, Field(ge=0, lt=1)] = setting(
        0.17, "share of the encoder's layers to leave out, from the top; a source keeps all"
    )
    epochs: Count | None = setting(None, "passes over the data (default: by its size)")
    batch_size: Count | None = setting(
        None, "sentences a step, over all processes (default: by the data's size)"
    )
    learning_rate: Rate = setting(1.5e-4, "the peak learning rate of the encoder's top layer")
    layer_decay: Rate = setting(0.85, "each layer's learning rate, as a share of the next one's")
    head_learning_rate: Rate = setting(2e-4, "the head's and CRF's peak learning rate")
    warmup: Share = setting(0.1, "share of the steps in which the learning rates rise")
    average: Share = setting(
        0.5, "with keep=last, average the weights over this last share of the steps; 0 for none"
    )
    freeze_embeddings: bool = setting(True, "leave the embedding layer untrained")
    constrain_crf: bool = setting(True, "forbid illegal IOBES sequences")
    crf_start: Literal["zero", "normal"] = setting("zero", "the CRF's first transition scores")
    head_start: Literal["prototypes", "random"] = setting("prototypes", "the head's first weights")
    factor_head: bool = setting(True, "let the head's rows of one type, or role, learn together")
    swap_mentions: Share = setting(0.5, "share of mentions swapped for others of their type")
    dropout: Share | None = setting(0.2, "dropout in the encoder (the paper's recipe: its own)")
    head_dropout: Share = setting(0.3, "dropout before the head; none with dropout 0")
    embedding_noise: Share = setting(
        0.25, "noise on the embeddings, as a share of their spread; none with dropout 0"
    )
    margin: Score = setting(3.0, "the head start that each wrong tag gets in training")
    outside_bias: Score = setting(
        2.0, "added to the score of O, if nearly every training sentence holds an entity"
    )
    keep: Literal["last", "best"] = setting("last", "keep the last epoch, or the best on dev")
    patience: Count = setting(20, "with keep=best, stop after this many epochs with no gain")
    dev_every: Count = setting(1, "with keep=best or log_with, score dev once in this many epochs")
    dev_limit: Annotated[int, Field(ge=0)] = setting(
        500, "score a fixed sample of this many dev sentences; 0 for all"
    )
    test_limit: Annotated[int, Field(ge=0)] = setting(0, "the same for test sentences")
    paper_filter: bool = setting(False, "score only the sentences that the paper scores")

    log_with: Location | None = setting(
        None, "log the training curves with tensorboard, or another of accelerate's trackers"
    )
    precision: Literal["auto", "fp32", "bf16", "fp16"] = setting(
        "auto", "the encoder's precision in training; auto mixes it on a GPU"
    )

    def stored(self) -> dict[str, Any]:
        """As JSON: data held in memory and functions are named, not copied."""
        return {name: _storable(name, value) for name, value in self}


DATA_SETTINGS = ("train", "dev", "test", "demos", "unlabeled")

_FILE_NAME = re.compile(r"\S+(?:\.\w{2,8}|/\S+)", re.ASCII)

PAPER_RECIPE: dict[str, Any] = {
    "label_style": "data",
    "attention": "full",
    "demo_refresh": 0,
    "recase": False,
    "word_state": "first",
    "drop_layers": 0.0,
    "epochs": 50,
    "batch_size": 10,
    "learning_rate": 2e-5,
    "layer_decay": 1.0,
    "head_learning_rate": 2e-5,
    "warmup": 0.0,
    "average": 0.0,
    "freeze_embeddings": False,
    "constrain_crf": False,
    "crf_start": "normal",
    "head_start": "random",
    "factor_head": False,
    "swap_mentions": 0.0,
    "embedding_noise": 0.0,
    "dropout": None,
    "head_dropout": 0.0,
    "margin": 0.0,
    "outside_bias": 0.0,
    "keep": "best",
    "dev_limit": 0,
}

Model = TypeVar("Model", bound=BaseModel)


def is_file_list(data: Any) -> bool:
    """Whether a list names files. Strings may also be raw texts, which look unlike file names."""
    if not (isinstance(data, list | tuple) and data):
        return False
    if not all(isinstance(item, str | os.PathLike) for item in data):
        return False
    return all(
        not isinstance(item, str) or _FILE_NAME.fullmatch(item) or os.path.exists(item)  # noqa: PTH110
        for item in data
    )


def each_source(data: Any) -> list[Any]:
    """The files of a list of files. Anything else is one source."""
    return list(data) if is_file_list(data) else [data]


def _storable(name: str, value: Any) -> Any:
    if name in DATA_SETTINGS and value is not None:
        if is_file_list(value):
            return list(map(os.fspath, value))
        return os.fspath(value) if isinstance(value, str | os.PathLike) else "<in memory>"
    if callable(value):
        return f"{value.__module__}:{getattr(value, '__name__', type(value).__name__)}"
    return value


def validate(model: type[Model], values: Mapping[str, Any]) -> Model:
    """Build `model`, or say in one line what is wrong with `values`."""
    try:
        return model(**values)
    except ValidationError as error:
        problem = error.errors()[0]
    name = str(problem["loc"][0])
    if problem["type"] == "extra_forbidden":
        raise unknown_name("setting", name, model.model_fields)
    if problem["type"] == "literal_error":
        choices = re.findall("'([^']+)'", problem["ctx"]["expected"])
        raise unknown_name(name, values[name], choices)
    cause = problem["msg"].removeprefix("Value error, ")
    raise DemonerError(f"{name} cannot be {values[name]!r}: {cause[0].lower()}{cause[1:]}")


def choices_of(model: type[BaseModel], name: str) -> list[str]:
    """The names that a setting may take; empty where its value is free."""
    annotation = model.model_fields[name].annotation
    options = [inner for part in get_args(annotation) for inner in get_args(part) or [part]]
    return [option for option in options if isinstance(option, str)]


def resolve(config: str | os.PathLike[str] | None = None, **given: Any) -> Settings:
    """Arguments win over the YAML file, and the file over the recipe."""
    values = _read_config(Path(config)) if config is not None else {}
    values.update({name: value for name, value in given.items() if value is not None})
    recipe = PAPER_RECIPE if values.get("recipe") == "paper" else {}
    return validate(Settings, {**recipe, **values})


def read_yaml(path: Path) -> dict[Any, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise DemonerError(f"{path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise DemonerError(f"{where}: not valid YAML ({first_line(error)})") from None
    if not isinstance(content, dict):
        raise DemonerError(f"{path}: expected lines of 'setting: value'")
    return content


def _read_config(path: Path) -> dict[str, Any]:
    values = {str(key).replace("-", "_"): value for key, value in read_yaml(path).items()}
    try:
        validate(Settings, values)
    except DemonerError as error:
        raise DemonerError(f"{path}: {error}") from None
    return values
