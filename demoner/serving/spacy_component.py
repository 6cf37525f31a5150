"""The `demoner` component of a spaCy pipeline. spaCy finds it through an entry point."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from demoner.errors import DemonerError
from demoner.text.sentence import Entity

if TYPE_CHECKING:
    from demoner.api.tagger import Tagger


class SpacyTagger:
    """`from_base` has the arguments of `Tagger.from_base` that were given, in place of `model`."""

    def __init__(
        self,
        model: str | None,
        from_base: dict[str, Any],
        device: str,
        terms: Any,
        threshold: float,
    ) -> None:
        if (model is None) == (not from_base):
            raise DemonerError("give the component either a model, or types or demos")
        self._model = model
        self._from_base = from_base
        self._device = device
        self._terms = terms
        self._threshold = threshold
        _register_score()

    @cached_property
    def tagger(self) -> "Tagger":
        """Loaded at first use, since a saved pipeline names its own copy only after it is made."""
        from demoner.api.tagger import Tagger

        if self._model is None:
            return Tagger.from_base(**self._from_base, device=self._device, terms=self._terms)
        return Tagger.from_pretrained(self._model, device=self._device, terms=self._terms)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        _register_score()  # A process that unpickled the component has not run __init__.
        for batch in minibatch(docs, batch_size):
            found = self.tagger.predict([doc.text for doc in batch], threshold=self._threshold)
            yield from map(_with_entities, batch, found)

    def to_disk(self, path: str | Path, **_: Any) -> None:
        self.tagger.save_pretrained(path, overwrite=True)

    def from_disk(self, path: str | Path, **_: Any) -> "SpacyTagger":
        self._model = str(Path(path).resolve())
        self._terms = None  # The saved copy holds them.
        vars(self).pop("tagger", None)  # Forget the cached one, so that the copy is loaded.
        return self


def _register_score() -> None:
    if not Span.has_extension("score"):
        Span.set_extension("score", default=None)


def _with_entities(doc: Doc, entities: list[Entity]) -> Doc:
    """An entity widens to whole tokens. If two then overlap, the surer one stays.

    An earlier component's entities stay where they overlap none of ours.
    """
    kept: list[Span] = []
    taken: set[int] = set()
    for entity in sorted(entities, key=lambda entity: -(entity.score or 0)):
        span = doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
        if span is None:
            continue
        tokens = range(span.start, span.end)
        if taken.isdisjoint(tokens):
            span._.score = entity.score
            kept.append(span)
            taken.update(tokens)
    earlier = [span for span in doc.ents if taken.isdisjoint(range(span.start, span.end))]
    doc.set_ents([*kept, *earlier])
    return doc


@Language.factory(
    "demoner",
    default_config={
        "model": None,
        "types": None,
        "demos": None,
        "label_words": None,
        "base": None,
        "device": "auto",
        "terms": None,
        "threshold": 0.0,
    },
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
)
def make(
    nlp: Language,
    name: str,
    model: str | None,
    types: Any,
    demos: Any,
    label_words: Any,
    base: str | None,
    device: str,
    terms: Any,
    threshold: float,
) -> SpacyTagger:
    options = {"types": types, "demos": demos, "label_words": label_words, "base": base}
    from_base = {key: value for key, value in options.items() if value is not None}
    return SpacyTagger(model, from_base, device, terms, threshold)
