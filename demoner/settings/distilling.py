"""The settings of `demoner distill`."""

from typing import Annotated, Any

from pydantic import Field

from demoner.settings.taggers import TaggerSettings
from demoner.settings.values import Count, Location, setting


class DistillSettings(TaggerSettings):
    """Distilling"""

    model: Location | None = setting(None, "the teacher: a model folder or an export")
    unlabeled: Any = setting(None, "raw text for the teacher to label")
    output: Location | None = setting(None, "the student's model folder")
    dev: Any = setting(None, "labelled data to score both on")
    terms: Any = setting(None, "known names, which help the teacher and stay with the student")
    encoder: Location | None = setting(None, "the student's encoder (default: by the language)")
    drop_layers: Annotated[float, Field(ge=0, lt=1)] | None = setting(
        None, "share of that encoder's layers to leave out, from the top"
    )
    epochs: Count | None = setting(None, "passes over the text (default: by its size)")
    seed: Annotated[int, Field(ge=0, lt=2**63)] = setting(42, "the seed of every random choice")
    overwrite: bool = setting(False, "replace the model already in the output folder")
    resume: bool = setting(False, "go on from a stopped run's last checkpoint")
