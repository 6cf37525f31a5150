"""The settings of `demoner pretrain`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from demoner.settings.schema import ReadSettings, RunSettings
from demoner.settings.values import Count, Location, Rate, Share, setting


class PretrainSettings(RunSettings, ReadSettings):
    """Pre-training"""

    train: Any = setting(None, "labelled corpora, a file each")
    output: Location | None = setting(None, "the new base's folder")
    encoder: Location | None = setting(None, "a Hugging Face encoder (default: bert-base-cased)")
    base: Location | None = setting(None, "a base to go on from: its folder, or auto for ours")
    keep_earlier: Share = setting(0.5, "with base, the share of its weights in the new one's")
    steps: Count = setting(1000, "steps, each with one episode of about 400 subwords a process")
    corpora: Location | None = setting(None, "a YAML file of the corpora's type names and credits")
    exclude: Any = setting(None, "texts that taggers will be scored on, to leave out")
    learning_rate: Rate = setting(8e-4, "the adapter's peak learning rate")
    precision: Literal["auto", "fp32", "bf16"] = setting("auto", "auto is bf16 on a GPU with it")
    seed: Annotated[int, Field(ge=0, lt=2**63)] = setting(42, "the seed of every random choice")
    overwrite: bool = setting(False, "replace the base already in the output folder")
    resume: bool = setting(False, "go on from a stopped run's last checkpoint")
