"""The tagger that a user asked for: a stored one, or the base with no training."""

import hashlib
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from demoner.base.description import base_folder, read_description
from demoner.base.types import TypesToFind, read_types
from demoner.errors import DemonerError
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line
from demoner.settings import ReadSettings
from demoner.settings.taggers import TaggerSettings
from demoner.store.loading import load
from demoner.store.manifest import read_manifest
from demoner.store.model import LoadedModel
from demoner.store.on_hub import locate

_ONLY_FOR_THE_BASE = ("types", "demos", "label_words", "base")


class ChosenTagger:
    """It can tell its types at once, and imports torch only when it is loaded.

    `strategy` and `template` are the user's own functions, if a stored model has any.
    `demos_reading` is for a command whose reading settings describe another kind of file.
    """

    def __init__(
        self,
        settings: TaggerSettings,
        strategy: Any = None,
        template: Any = None,
        demos_reading: ReadSettings | None = None,
    ) -> None:
        _check(settings, has_own_functions=strategy is not None or template is not None)
        self._settings = settings
        self._functions = strategy, template
        self._demos_reading = demos_reading or settings

    @cached_property
    def folder(self) -> Path | None:
        """Where a stored tagger is."""
        if self._settings.model is None:
            return None
        return locate(self._settings.model, self._settings.revision)

    @property
    def labels(self) -> list[str]:
        return list(read_manifest(self.folder).labels if self.folder else self._types.labels)

    def load(self) -> LoadedModel:
        settings = self._settings
        if self.folder:
            model = load(self.folder, settings, *self._functions)
        else:
            types = self._types  # A bad file is reported before the wait for torch.
            from demoner.base.tagger import base_tagger

            model = base_tagger(settings, types)
        model.predictor = model.predictor.with_terms(settings.terms, settings)
        if settings.language:
            style = replace(model.predictor.word_style, language=settings.language)
            model.predictor = replace(model.predictor, word_style=style)
        return model

    def identity(self) -> Any:
        """As JSON, all that decides its weights."""
        if self.folder:
            return read_manifest(self.folder).files
        base = read_description(base_folder(self._settings.base))
        examples = [as_record(sentence) for sentence in self._types.examples]
        content = json_line([base.model_dump(), self._types.names, examples])
        return hashlib.sha256(content.encode()).hexdigest()

    @cached_property
    def _types(self) -> TypesToFind:
        read_description(base_folder(self._settings.base))
        return read_types(self._settings, self._demos_reading)


def _check(settings: TaggerSettings, *, has_own_functions: bool) -> None:
    if settings.model is not None:
        for name in _ONLY_FOR_THE_BASE:
            if getattr(settings, name) not in (None, {}):
                flag = "--" + name.replace("_", "-")
                raise DemonerError(f"{flag} is for a tagger with no --model; give one or the other")
    elif settings.types is None and settings.demos is None:
        raise DemonerError("name a tagger with --model DIR, --types A,B or --demos FILE")
    elif settings.base == "none":
        raise DemonerError("--types and --demos need a base; leave out --base none")
    elif settings.revision is not None or has_own_functions:
        raise DemonerError("--revision, --strategy and --template need --model")
