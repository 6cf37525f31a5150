"""A run's data, read and checked before any model is loaded."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from demoner.demonstrations.label_words import label_words
from demoner.demonstrations.strategies import strategy_named
from demoner.errors import DemonerError
from demoner.evaluation.scored_sets import scored_indices, warn_of_unseen_types
from demoner.io.labelled import read_labelled
from demoner.io.term_files import read_terms
from demoner.io.unlabeled import new_sentences, read_unlabeled
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line
from demoner.runtime.reporting import notice
from demoner.settings import DATA_SETTINGS, ReadSettings, RunSettings, Settings
from demoner.text.documents import split_documents, training_sentences
from demoner.text.reach import learn_style, warn_of_reach
from demoner.text.sentence import Sentence, labels_of
from demoner.text.terms import TermList
from demoner.text.words import WordStyle
from demoner.training import checks

EXAMPLE = Path(__file__).parent.parent / "example"
# These change neither the weights nor the data, which is compared by its content instead.
_FREE_ON_RESUMING = {
    *("output", "overwrite", "resume", "test_limit", "log_with"),
    *RunSettings.model_fields,
    *DATA_SETTINGS,
}


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    """`weak` is trained on with `train`, but only `train` may be held out and scored.

    The tagger keeps all of `terms`. `trained_terms` has those that it also learns from, by type.
    """

    labels: list[str]
    word_style: WordStyle
    train: list[Sentence]
    weak: list[Sentence] = field(default_factory=list)
    dev: list[Sentence] = field(default_factory=list)
    test: list[Sentence] = field(default_factory=list)
    demos: list[Sentence] = field(default_factory=list)
    unlabeled: list[Sentence] = field(default_factory=list)
    terms: tuple[TermList, ...] = ()
    trained_terms: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def trained_on(self) -> list[Sentence]:
        return self.train + self.weak

    def pool(self, settings: Settings) -> Sequence[Sentence]:
        """What the strategy chooses from. Weak labels are shown only if there are no others."""
        if strategy_named(settings.strategy).draws_on_raw_text:
            return self.unlabeled
        return self.demos or self.train or self.weak

    def identity(self, settings: Settings) -> dict[str, Any]:
        """The settings and data that decide the weights. A resumed run must have the same."""
        values = settings.as_json()
        identity = {name: value for name, value in values.items() if name not in _FREE_ON_RESUMING}
        identity["the terms"] = _digest([term_list.by_type for term_list in self.terms])
        identity["the training data"] = sentences_digest(self.train)
        identity["the weak data"] = sentences_digest(self.weak)
        identity["the dev data"] = sentences_digest(self.dev)
        identity["the demonstration data"] = sentences_digest(self.demos)
        identity["the unlabeled data"] = sentences_digest(self.unlabeled)
        return identity


def sentences_digest(sentences: Sequence[Sentence]) -> str:
    return _digest([(item.offsets, item.text, as_record(item)["entities"]) for item in sentences])


def _digest(content: Any) -> str:
    return hashlib.sha256(json_line(content).encode()).hexdigest()


def load_data(settings: Settings) -> TrainingData:
    checks.check_combination(settings)
    sources, reading = _sources(settings)

    # The types and the way to split words come from the true labels, if there are any.
    has_true_labels = sources["train"] is not None
    first_role = "train" if has_true_labels else "weak"
    records = read_labelled(sources[first_role], reading, role="train")
    style = learn_style(records, settings.language)
    warn_of_reach(records, style)
    labels = labels_of(records)
    if not labels:
        name = settings.as_json()[first_role]
        raise DemonerError(f"{name}: the training data has no entities to learn from")
    label_words(labels, settings)  # This refuses a name for a type that the data lacks.

    def read(role: str) -> list[Sentence]:
        if sources[role] is None:
            return []
        return read_labelled(sources[role], reading, role=role, known_labels=labels)

    train = training_sentences(records, style) if has_true_labels else []
    dev = split_documents(read("dev"), style)
    test = read("test")
    # Dev and test stay out of the other data whole, whatever limit or filter scoring applies.
    labelled = [*train, *dev, *test]

    weak = read("weak") if has_true_labels else records
    checks.check_weak_types(weak, labels)
    if weak:
        weak = new_sentences(weak, style, labelled, "weak")
    checks.warn_of_rare_types(train or weak)

    unlabeled = []
    if settings.unlabeled is not None:
        is_pool = strategy_named(settings.strategy).draws_on_raw_text
        text = read_unlabeled(settings.unlabeled, reading, is_pool=is_pool)
        unlabeled = new_sentences(text, style, labelled, "unlabeled")

    data = TrainingData(
        labels=labels,
        word_style=style,
        train=train,
        weak=weak,
        dev=_to_score(dev, "dev", labels, settings.paper_filter, settings.dev_limit),
        test=_to_score(test, "test", labels, settings.paper_filter, settings.test_limit),
        demos=training_sentences(read("demos"), style),
        unlabeled=unlabeled,
        terms=read_terms(settings.terms, labels, settings),
    )
    checks.check_demos(data.demos, labels, settings)
    checks.check_folds(data.train, settings)
    checks.check_pool(data.demos or data.train or data.weak, settings)
    return data


def _sources(settings: Settings) -> tuple[dict[str, Any], ReadSettings]:
    """Each role's data and how to read it. With no labelled data, that is the example corpus."""
    sources = {role: getattr(settings, role) for role in DATA_SETTINGS}
    if settings.train is not None or settings.weak is not None:
        return sources, settings
    if settings.dev is not None or settings.test is not None:
        raise DemonerError("--dev and --test need --train; give no data to use the example")
    notice("no data given: using the embedded example corpus (model-written, model-labelled)")
    example = {role: EXAMPLE / f"{role}.conll" for role in ("train", "dev", "test")}
    return sources | example, ReadSettings(label_map=settings.label_map)


def _to_score(
    records: list[Sentence], role: str, labels: Sequence[str], paper_filter: bool, limit: int
) -> list[Sentence]:
    if not records:
        return []
    warn_of_unseen_types(records, role, labels)
    return [records[index] for index in scored_indices(records, role, paper_filter, limit)]
