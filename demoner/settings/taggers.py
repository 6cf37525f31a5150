"""The settings that say which tagger a command uses."""

from typing import Any

from demoner.settings.schema import ReadSettings, RunSettings
from demoner.settings.values import Location, Names, Pairs, setting


class TaggerSettings(RunSettings, ReadSettings):
    """Which tagger"""

    model: Location | None = setting(None, "a model folder, an export, or OWNER/NAME on the Hub")
    revision: str | None = setting(None, "for a model on the Hub: a branch, tag or commit")
    types: Names | None = setting(None, "with no model: the types to find, such as person,drug")
    demos: Any = setting(None, "with no model: a few labelled sentences to tag from")
    label_words: Pairs = setting({}, "better names for some types: PER=person,...")
    base: Location | None = setting(None, "a base from demoner pretrain, in place of ours")
    terms: Any = setting(None, "known names, each with its type")
