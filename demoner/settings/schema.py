"""The settings, in groups. A group's docstring is its title in `--help` and in the manual."""

import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from demoner.settings import values
from demoner.settings.values import Count, Location, Names, Pairs, Rate, Score, Share, setting

DATA_SETTINGS = ("train", "dev", "test", "demos", "unlabeled", "weak", "terms")
# Each of these names a model: a folder, or a repository on the Hub.
MODEL_SETTINGS = ("encoder", "source", "retrieval_model", "base")
# The two names, on the Hub, of the encoder that the package has a base for.
_WITH_A_BASE = ("bert-base-cased", "google-bert/bert-base-cased")
# That base was pre-trained with these at their defaults.
_FIXED_BY_THE_BASE = ("drop_layers", "attention", "word_state", "head_start")

# What stored settings hold in place of the user's paths and data.
LOCAL_FOLDER = "<folder>"
_LOCAL_FILE = "<file>"
_IN_MEMORY = "<in memory>"


class SettingGroup(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class DataSettings(SettingGroup):
    """Data and output"""

    train: Any = setting(None, "training data (default: the embedded example corpus)")
    dev: Any = setting(None, "data to choose demonstrations or the best epoch on")
    test: Any = setting(None, "data to score the finished tagger on")
    unlabeled: Any = setting(None, "raw text to learn from too, by self-training")
    weak: Any = setting(None, "noisy labels, to train on but never score on", neutral=None)
    terms: Any = setting(None, "known names, each with its type", neutral=None)
    rounds: values.Whole = setting(2, "rounds on raw text, each on up to 1,200 sentences")
    output: Location | None = setting(None, "the model folder (default: a new one under runs/)")
    overwrite: bool = setting(False, "replace the model already in the output folder")
    resume: bool = setting(False, "go on from a stopped run's last checkpoint")
    folds: Annotated[int, Field(ge=2)] | None = setting(None, "cross-validate in N folds too")
    dev_limit: values.Whole = setting(500, "dev sentences to score, as a fixed sample; 0 for all")
    test_limit: values.Whole = setting(0, "the same for test sentences")
    paper_filter: bool = setting(False, "score only the sentences that the paper scores")
    log_with: Location | None = setting(None, "log curves with a tracker, such as tensorboard")


class ReadSettings(SettingGroup):
    """Reading data"""

    format: str | None = setting(None, "the data's format (default: from the content)")
    columns: Names | None = setting(None, "WORD,TAG[,SENTENCE]: the columns, by name or number")
    encoding: str | None = setting(None, "the data's text encoding, such as gb18030")
    language: values.Language = setting(None, "a code such as de, for sentence ends", neutral=None)
    offsets: values.Unit = setting(None, "what entities' offsets count", neutral=None)
    label_names: Names | None = setting(None, "names of integer tags, in order: O,B-PER,I-PER")
    label_map: Pairs = setting({}, "rename types on reading: PERSON=PER,DATE=O,*=MISC")
    flat: bool = setting(False, "keep only the outermost of overlapping entities", neutral=False)


class RunSettings(SettingGroup):
    """Running"""

    device: values.Device = setting("auto", "auto (a GPU if any), cpu, cuda, cuda:N or mps")
    threads: Count | None = setting(None, "CPU threads a process (default: all cores)")


class DemoSettings(RunSettings, ReadSettings):
    """Choosing demonstrations"""

    strategy: str | Callable[..., Any] = setting("auto", "how demonstrations are chosen")
    demos: Any = setting(None, "labelled sentences to show, instead of training sentences")
    label_words: Pairs = setting({}, "how demonstrations name the types: PER=person,...")
    label_style: Literal["words", "data"] = setting("words", "how other types are named")
    retrieval_model: Location | None = setting(None, "the model behind sbert or bertscore")
    shots: Count = setting(1, "for kshot and lsp, the mentions of each type")
    proportion: Rate = setting(0.5, "for lsp, the share of the types in a subset")
    partitions: Annotated[int, Field(ge=1, le=100)] = setting(2, "for lsp, the partitions")
    keep_empty_copies: bool = setting(False, "for lsp, keep every copy that has no span left")
    seed: Annotated[int, Field(ge=0, lt=2**63)] = setting(42, "the seed of every random choice")


class AppendingSettings(SettingGroup):
    """Appending demonstrations to the input"""

    template: str | Callable[..., Any] = setting("context", "how a demonstration is worded")
    label_tokens: Literal["text", "vocabulary"] = setting("text", "how a type's name is read")
    attention: Literal["one-way", "full"] = setting("one-way", "full lets them see the input too")
    demo_refresh: values.Whole = setting(5, "steps between encodings of a fixed one; 0 trains it")
    search: Literal["fast", "exhaustive"] = setting("fast", "how the search strategy searches")
    try_nothing: bool = setting(True, "let the search also try showing nothing", neutral=False)
    top_k: Count = setting(3, "mentions of each type that the search considers")
    max_combinations: Count = setting(256, "the most trainings an exhaustive search may run")

    @property
    def is_exhaustive(self) -> bool:
        return self.search == "exhaustive"


class ModelSettings(SettingGroup):
    """The model"""

    encoder: Location = setting("bert-base-cased", "a Hugging Face encoder's name or folder")
    base: Location = setting(
        "auto", "a base tagger to start from: its folder, none, or auto for ours", neutral="none"
    )
    source: Location | None = setting(None, "a trained tagger to adapt: its folder or name")
    transfer: Literal["embedder", "full"] = setting("embedder", "full takes the head and CRF too")
    drop_layers: Annotated[float, Field(ge=0, lt=1)] = setting(
        0.17, "share of the encoder's layers to leave out, from the top; a source keeps all"
    )
    recase: bool = setting(True, "read a word in the letter case that the vocabulary knows")
    word_state: Literal["ends", "first"] = setting("ends", "the subwords that tag a word")
    retype: bool = setting(
        False, "also ask the pretrained encoder about unsure types; slower", neutral=False
    )
    constrain_crf: bool = setting(True, "forbid illegal IOBES sequences")
    crf_start: Literal["zero", "normal"] = setting("zero", "the CRF's first transition scores")
    head_start: Literal["prototypes", "random"] = setting("prototypes", "the head's first weights")


class LearningSettings(SettingGroup):
    """Learning"""

    recipe: Literal["fast", "paper"] = setting("fast", "the defaults for the other settings")
    epochs: values.Whole | None = setting(None, "passes over the data (default: by its size)")
    batch_size: Count | None = setting(None, "sentences a step, in all (default: by the data)")
    learning_rate: Rate = setting(1.5e-4, "the peak learning rate of the encoder's top layer")
    layer_decay: Rate = setting(0.85, "each layer's learning rate, as a share of the next one's")
    head_learning_rate: Rate = setting(2e-4, "the head's and CRF's peak learning rate")
    warmup: Share = setting(0.1, "share of the steps in which the learning rates rise")
    average: Share = setting(
        0.5, "with keep=last, average the weights over this share of the steps"
    )
    freeze_embeddings: bool = setting(True, "leave the embedding layer untrained")
    factor_head: bool = setting(True, "let the head's rows of one type, or role, learn together")
    swap_mentions: Share = setting(0.5, "share of mentions swapped for others of their type")
    dropout: Share | None = setting(0.2, "dropout in the encoder (the paper's recipe: its own)")
    head_dropout: Share = setting(0.3, "dropout before the head; none with dropout 0")
    embedding_noise: Share = setting(0.25, "as a share of their spread; none with dropout 0")
    margin: Score = setting(3.0, "in training, how far the right tag must outscore each wrong one")
    outside_bias: Score = setting(2.0, "a bonus for O, if nearly all sentences hold an entity")
    keep: Literal["last", "best"] = setting("last", "keep the last epoch, or the best on dev")
    patience: Count = setting(20, "with keep=best, stop after this many epochs with no gain")
    dev_every: Count = setting(1, "with keep=best or log_with, score dev once in this many epochs")
    precision: Literal["auto", "fp32", "bf16", "fp16"] = setting(
        "auto", "the encoder's precision in training; auto mixes it on a GPU"
    )

    @property
    def keeps_best(self) -> bool:
        return self.keep == "best"


class Settings(LearningSettings, ModelSettings, AppendingSettings, DemoSettings, DataSettings):
    @property
    def why_no_base(self) -> str | None:
        """What keeps `base: auto` from using the package's base, if anything does."""
        if self.recipe == "paper":
            return "the paper's recipe has none"
        if self.source is not None:
            return "training starts from the source"
        if self.encoder not in _WITH_A_BASE:
            return f"ours is for {_WITH_A_BASE[0]}, and demoner pretrain makes others"
        for name in _FIXED_BY_THE_BASE:
            if getattr(self, name) != Settings.model_fields[name].default:
                return f"ours was made with another {name}"
        return None

    @property
    def uses_base(self) -> bool:
        if self.base == "auto":
            return self.why_no_base is None
        return self.base != "none"

    def as_json(self) -> dict[str, Any]:
        """Data held in memory and functions are named, not copied."""
        return {name: _as_json(name, value) for name, value in self}

    def stored(self) -> dict[str, Any]:
        """As a model folder holds them."""
        return without_paths(self.as_json())


def _as_json(name: str, value: Any) -> Any:
    if name in DATA_SETTINGS and value is not None:
        if values.is_file_list(value):
            return [os.fspath(file) for file in value]
        return os.fspath(value) if isinstance(value, str | os.PathLike) else _IN_MEMORY
    if callable(value):
        return f"{value.__module__}:{getattr(value, '__name__', type(value).__name__)}"
    return value


def without_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as JSON, with a placeholder for each of the user's paths. Hub names stay."""
    cleaned = dict(settings)
    for name, value in settings.items():
        if value is None or (name == "base" and value in ("auto", "none")):
            continue
        if name in DATA_SETTINGS and value != _IN_MEMORY:
            cleaned[name] = _LOCAL_FILE
        elif name == "output" or (name in MODEL_SETTINGS and not values.is_hub_name(value)):
            cleaned[name] = LOCAL_FOLDER
    return cleaned
