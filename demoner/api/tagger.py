"""`train`, `distill` and `Tagger`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from demoner.api.inputs import input_records
from demoner.base.choice import ChosenTagger
from demoner.display.notebook import ShownEntities, ShownScores
from demoner.evaluation.scored_sets import read_test
from demoner.model.demo_source import FixedSource
from demoner.settings import ReadSettings, RunSettings, resolve, validate
from demoner.settings.distilling import DistillSettings
from demoner.settings.taggers import TaggerSettings
from demoner.store.loading import load, packed, unpacked
from demoner.store.model import LoadedModel
from demoner.store.on_hub import locate, push
from demoner.text.sentence import Entity
from demoner.training.data import load_data
from demoner.training.settling import settled


class Tagger:
    """A named-entity tagger. Get one from `demoner.train`, `from_base` or `from_pretrained`."""

    def __init__(self, model: LoadedModel, device: str = "auto", **functions: Any) -> None:
        self._model = model
        self._device = device
        # A fixed demonstration is stored as words, so only other models need the user's functions.
        is_fixed = isinstance(model.predictor.demo_source, FixedSource)
        self._functions = {} if is_fixed else functions

    def __getstate__(self) -> tuple[Any, ...]:
        return packed(self._model), self._device, self._functions

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        files, self._device, self._functions = state
        self._model = unpacked(files, RunSettings(device=self._device), **self._functions)

    @classmethod
    def from_pretrained(
        cls,
        path: str | os.PathLike[str],
        *,
        strategy: Callable[..., Any] | None = None,
        template: Callable[..., Any] | None = None,
        device: Any = "auto",
        terms: Any = None,
        revision: str | None = None,
    ) -> "Tagger":
        """Load a model folder, or OWNER/NAME from the Hub.

        Pass your own strategy or template again if it asks for one.
        """
        running = validate(RunSettings, {"device": device or "auto"})
        model = load(locate(path, revision), running, strategy, template)
        model.predictor = model.predictor.with_terms(terms, ReadSettings())
        return cls(model, running.device, strategy=strategy, template=template)

    @classmethod
    def from_base(
        cls,
        types: str | Sequence[str] | None = None,
        *,
        demos: Any = None,
        label_words: Mapping[str, str] | None = None,
        base: str | os.PathLike[str] | None = None,
        terms: Any = None,
        device: Any = "auto",
        **reading: Any,
    ) -> "Tagger":
        """A tagger with no training, from the types' names, a few labelled sentences, or both.

        `base` is a folder from `demoner pretrain`. `reading` has the settings for reading `demos`.
        """
        validate(ReadSettings, reading)
        given = {"types": types, "demos": demos, "label_words": label_words or {}, "base": base}
        given |= {"terms": terms, "device": device or "auto"}
        settings = validate(TaggerSettings, given | reading)
        return cls(ChosenTagger(settings).load(), settings.device)

    def save_pretrained(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        self._model.save(Path(path), overwrite=overwrite)

    def push_to_hub(
        self,
        repo_id: str,
        *,
        private: bool = True,
        allow_text: bool = False,
        token: str | None = None,
    ) -> str:
        """Upload the model, and return the commit's address.

        One that holds labelled sentences, raw text or terms is refused unless `allow_text`.
        """
        return push(self._model, repo_id, private=private, allow_text=allow_text, token=token)

    @property
    def labels(self) -> list[str]:
        return list(self._model.predictor.network.labels)

    @property
    def metrics(self) -> dict[str, Any]:
        """The scores from training, under `dev` and `test`."""
        return dict(self._model.reports["metrics"])

    def predict(
        self, inputs: Iterable[str | Sequence[str]], *, threshold: float = 0.0, terms: Any = None
    ) -> list[list[Entity]]:
        """The entities of each text or list of words, with a score of at least `threshold`."""
        records = input_records(inputs, threshold)
        predictor = self._model.predictor.with_terms(terms, ReadSettings())
        kept = [prediction.above(threshold) for prediction in predictor.predict(records)]
        return ShownEntities(kept, records)

    def evaluate(
        self, test: Any, *, paper_filter: bool = False, terms: Any = None, **reading: Any
    ) -> dict[str, Any]:
        """Score on labelled data: a path, or records in memory.

        Every entity counts, nested ones too, unless `flat=True` keeps only the outermost.
        """
        settings = validate(ReadSettings, reading)
        records = read_test(test, settings, self.labels, paper_filter)
        predictor = self._model.predictor.with_terms(terms, settings)
        predicted = [prediction.entities for prediction in predictor.predict(records)]
        return ShownScores(records, predicted)


def train(*, config: str | os.PathLike[str] | None = None, **settings: Any) -> Tagger:
    """Train a tagger. The arguments are `demoner train`'s flags, with underscores.

    Data is a path, or a list of records. Nothing is written unless `output` is given.
    """
    from demoner.training.run import run  # Only now, since an export runs without torch.

    resolved = settled(resolve(config, **settings))
    output = Path(resolved.output) if resolved.output else None
    model = run(resolved, load_data(resolved), output)
    return Tagger(model, resolved.device, strategy=resolved.strategy, template=resolved.template)


def distill(*, strategy: Any = None, template: Any = None, **settings: Any) -> Tagger:
    """Teach a small student. The arguments are `demoner distill`'s flags, with underscores.

    Nothing is written unless `output` is given.
    """
    from demoner.training.distilling import distil

    given = {name: value for name, value in settings.items() if value is not None}
    checked = validate(DistillSettings, given)
    student, _ = distil(checked, strategy, template)
    return Tagger(student, checked.device)
