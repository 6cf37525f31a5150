"""A run's data, read and checked before any model is loaded."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demoner.demonstrations.label_words import label_words
from demoner.demonstrations.mentions import top_mentions
from demoner.demonstrations.strategies import strategy_named
from demoner.demonstrations.templates import template_named
from demoner.errors import DemonerError
from demoner.evaluation.scored_sets import scored_indices, warn_of_unseen_types
from demoner.io.readers import read_labelled
from demoner.io.term_files import read_terms
from demoner.io.unlabeled import new_sentences, read_unlabeled
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line
from demoner.runtime.reporting import notice, plural
from demoner.settings import DATA_SETTINGS, ReadSettings, RunSettings, Settings
from demoner.text.documents import split_documents, training_sentences
from demoner.text.labels import every_label
from demoner.text.reach import learn_style, warn_of_reach
from demoner.text.sampling import fixed_sample
from demoner.text.sentence import Sentence, labels_of
from demoner.text.terms import TermList
from demoner.text.words import WordStyle

FEWEST_MENTIONS = 5
_FIRST_WEAK = 100
EXAMPLE = Path(__file__).parent.parent / "example"


@dataclass(frozen=True)
class TrainingData:
    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]
    demos: list[Sentence]
    unlabeled: list[Sentence]
    labels: list[str]
    word_style: WordStyle
    terms: tuple[TermList, ...]
    weak: list[Sentence]
    has_gold: bool  # Without it, `train` is a sample of `weak`.

    def pool(self, settings: Settings, train: Sequence[Sentence] = ()) -> Sequence[Sentence]:
        """What the strategy chooses from. `train` replaces the whole training data."""
        is_raw = strategy_named(settings.strategy).draws_on_raw_text
        return self.unlabeled if is_raw else self.demos or train or self.train

    def identity(self, settings: Settings) -> dict[str, Any]:
        """The settings and data that decide the weights. A resumed run must have the same."""
        free = {"output", "overwrite", "resume", "test_limit", "log_with"}
        free |= {*RunSettings.model_fields, *DATA_SETTINGS}
        kept = {name: value for name, value in settings.stored().items() if name not in free}
        parts = {"training": self.train, "dev": self.dev, "demonstration": self.demos}
        parts |= {"unlabeled": self.unlabeled, "weak": self.weak}
        terms = json_line([one.by_type for one in self.terms])
        kept["the terms"] = hashlib.sha256(terms.encode()).hexdigest()
        return kept | {f"the {name} data": sentences_digest(part) for name, part in parts.items()}


def sentences_digest(sentences: Sequence[Sentence]) -> str:
    records = [(item.offsets, item.text, as_record(item)["entities"]) for item in sentences]
    return hashlib.sha256(json_line(records).encode()).hexdigest()


def settled(settings: Settings) -> Settings:
    """The settings, with the strategy that `auto` picks, and with the strategy's own defaults."""
    strategy, given = strategy_named(settings.strategy), settings.model_fields_set
    if not (picked := strategy.pick(settings)):
        defaults = {name: one for name, one in strategy.own_defaults.items() if name not in given}
        return settings.model_copy(update=defaults)
    notice(f"strategy {settings.strategy} picked {picked[0]}: {picked[1]}")
    if settings.is_exhaustive:
        notice("warning: there is no search without --strategy search")
    return settings.model_copy(update={"strategy": picked[0]})


def check_combination(settings: Settings) -> None:
    strategy = strategy_named(settings.strategy, settings.template)
    template_named(settings.template)
    if strategy.draws_on_raw_text and not settings.unlabeled:
        raise DemonerError(f"--strategy {settings.strategy} needs raw text; give --unlabeled FILE")
    if settings.folds and settings.weak is not None and settings.train is None:
        raise DemonerError("--folds needs --train, since weak labels give no true score")
    if settings.transfer == "full" and settings.source is None:
        raise DemonerError("--transfer full needs --source")
    if settings.demos is not None and (strategy.draws_on_raw_text or not strategy.shows_anything):
        raise DemonerError(f"--demos has no use with --strategy {settings.strategy}")


def load_data(settings: Settings) -> TrainingData:
    check_combination(settings)
    sources = {role: getattr(settings, role) for role in DATA_SETTINGS}
    reading: ReadSettings = settings
    has_gold = settings.train is not None or settings.weak is None
    if settings.train is None and has_gold:
        if settings.dev is not None or settings.test is not None:
            raise DemonerError("--dev and --test need --train; give no data to use the example")
        notice("no data given: using the embedded example corpus (model-written, model-labelled)")
        sources |= {role: EXAMPLE / f"{role}.conll" for role in ("train", "dev", "test")}
        reading = ReadSettings(label_map=settings.label_map)

    first = "train" if has_gold else "weak"
    records = read_labelled(sources[first], reading, role="train")
    style = learn_style(records, settings.language)
    warn_of_reach(records, style)
    train, labels = training_sentences(records, style), labels_of(records)
    if not labels:
        name = settings.stored()[first]
        raise DemonerError(f"{name}: the training data has no entities to learn from")
    label_words(labels, settings)

    def read(role: str) -> list[Sentence]:
        if sources[role] is None:
            return []
        return read_labelled(sources[role], reading, role=role, known_labels=labels)

    def scored(found: list[Sentence], role: str, limit: int) -> list[Sentence]:
        if not found:
            return []
        warn_of_unseen_types(found, role, labels)
        return [found[index] for index in scored_indices(found, role, settings.paper_filter, limit)]

    dev, test, unlabeled = split_documents(read("dev"), style), read("test"), []
    weak = read("weak") if has_gold else records
    _check_types(weak, labels, "; leave it out with --label-map {}=O")
    if weak:
        weak = new_sentences(weak, style, [*(train if has_gold else ()), *dev, *test], "weak")
    if not has_gold:
        train = _first_weak(weak)
    _warn_of_rare_types(train if has_gold else weak)
    if settings.unlabeled is not None:
        is_pool = strategy_named(settings.strategy).draws_on_raw_text
        text = read_unlabeled(settings.unlabeled, reading, is_pool=is_pool)
        unlabeled = new_sentences(text, style, [*train, *dev, *test], "unlabeled")
    data = TrainingData(
        train=train,
        dev=scored(dev, "dev", settings.dev_limit),
        test=scored(test, "test", settings.test_limit),
        demos=training_sentences(read("demos"), style),
        unlabeled=unlabeled,
        labels=labels,
        word_style=style,
        terms=read_terms(settings.terms, labels, settings),
        weak=weak,
        has_gold=has_gold,
    )
    _check_demos(data, settings)
    _check_feasible(data, settings)
    return data


def _first_weak(weak: list[Sentence]) -> list[Sentence]:
    """Those that stand in for training data: a sample, and a sentence of each type."""
    holders = {span.label: item for item in weak[::-1] for span in item.spans}
    return list(dict.fromkeys([*fixed_sample(weak, _FIRST_WEAK), *holders.values()]))


def _warn_of_rare_types(sentences: Sequence[Sentence]) -> None:
    counts = Counter(every_label(sentences))
    if rare := [f"{label} ({n})" for label, n in counts.items() if n < FEWEST_MENTIONS]:
        notice(f"warning: under {FEWEST_MENTIONS} training mentions of {', '.join(rare)}")


def _check_types(sentences: Sequence[Sentence], labels: Sequence[str], advice: str = "") -> None:
    for sentence in sentences:
        for label in (span.label for span in sentence.spans if span.label not in labels):
            cause = f"the training data has no type {label}{advice.format(label)}"
            raise DemonerError(f"{sentence.origin}: {cause}")


def _check_demos(data: TrainingData, settings: Settings) -> None:
    if settings.demos is None:
        return
    _check_types(data.demos, data.labels)
    if not (shown := labels_of(data.demos)):
        raise DemonerError(f"{settings.stored()['demos']}: the demonstrations have no entities")
    if unshown := [label for label in data.labels if label not in shown]:
        notice(f"warning: the demonstrations show no {', '.join(unshown)}")


def _check_feasible(data: TrainingData, settings: Settings) -> None:
    strategy = strategy_named(settings.strategy)
    strategy.check(data.demos or data.train, settings)
    if settings.folds and settings.folds > (distinct := len({s.key for s in data.train})):
        sentences = plural(distinct, "different training sentence")
        raise DemonerError(f"{settings.folds} folds cannot be made of {sentences}")
    if strategy.is_searched and settings.is_exhaustive:
        count = math.prod(map(len, top_mentions(data.demos or data.train, settings.top_k)))
        if count > settings.max_combinations:
            raise DemonerError(
                f"an exhaustive search would train {count:,} combinations, past the limit of "
                f"{settings.max_combinations}; use --search fast, or raise --max-combinations"
            )
        notice(f"exhaustive search: {plural(count, 'combination')}, with a training for each")
