"""Running one cell, on this process alone."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from demoner.demonstrations.label_metrics import label_metrics
from demoner.demonstrations.strategies import strategy_named
from demoner.demonstrations.strategies.base import FixedStrategy
from demoner.evaluation.novelty import novelty_figures
from demoner.evaluation.scored_sets import read_test
from demoner.evaluation.scores import Entities, Scores, gold_entities, score
from demoner.experiments.cells import READING_KEYS
from demoner.experiments.corpora import Part
from demoner.icl.settings import IclSettings
from demoner.icl.tagging import InContextTagger
from demoner.runtime.workers import Workers
from demoner.settings import ReadSettings, Settings
from demoner.text.documents import split_documents
from demoner.text.sentence import Entity, Sentence
from demoner.training.data import load_data
from demoner.training.run import run
from demoner.training.settling import with_encoder_of_base

RunnableSettings = TypeVar("RunnableSettings", Settings, IclSettings)


def _with_data(settings: RunnableSettings, parts: Mapping[str, Part]) -> RunnableSettings:
    """The parts are read already, and a label map must not be applied twice."""
    defaults = {key: getattr(ReadSettings(), key) for key in READING_KEYS}
    data = {role: part.sentences for role, part in parts.items() if hasattr(settings, role)}
    return settings.model_copy(update=defaults | data)


# The entities found in each test record, and the rest of the cell's record.
Measured = tuple[list[list[Entity]], dict[str, Any]]


def _scores(
    test: Sequence[Sentence], found: Entities, train: Sequence[Sentence]
) -> tuple[Scores, dict[str, Any]]:
    gold = gold_entities(test)
    return score(gold, found), novelty_figures(train, gold, found)


def train_source(settings: Settings, parts: Mapping[str, Part], output: Path) -> None:
    settings = with_encoder_of_base(_with_data(settings, parts))
    settings = settings.model_copy(update={"resume": True})
    run(settings, load_data(settings), output, Workers(settings.device).alone())


def measure_tagger(settings: Settings, parts: Mapping[str, Part], keep_in: Path | None) -> Measured:
    settings = with_encoder_of_base(_with_data(settings, parts))
    workers = Workers(settings.device).alone()
    data = load_data(settings)
    started = time.perf_counter()
    model = run(settings, replace(data, test=[]), None, workers)
    trained = time.perf_counter()
    predictions = model.predictor.predict(data.test, title="scoring test")
    found = [prediction.entities for prediction in predictions]
    seconds = {"training": trained - started, "tagging": time.perf_counter() - trained}
    scores, figures = _scores(data.test, found, data.train)
    if dev := model.reports["metrics"]["dev"]:
        figures["dev_f1"] = dev["f1"]
    strategy = strategy_named(settings.strategy)
    is_shown_as_chosen = strategy.stores_sentences and not strategy.is_searched
    if isinstance(strategy, FixedStrategy) and is_shown_as_chosen:
        demos = strategy.choose(data.demos or data.train, settings)
        figures |= label_metrics(demos, split_documents(data.test))
    if keep_in:
        model.reports["metrics"]["test"] = scores
        model.save(keep_in, overwrite=True)
    record = {"scores": scores, "seconds": seconds, "figures": figures}
    return found, record | {"device": workers.describe()}


def measure_prompts(settings: IclSettings, parts: Mapping[str, Part]) -> Measured:
    settings = _with_data(settings, parts)
    tagger = InContextTagger(settings)
    test = read_test(parts["test"].sentences, settings, tagger.prompter.labels, paper_filter=False)
    outcome = tagger.tag(test)
    seconds = {"training": 0.0, "tagging": outcome.seconds}
    scores, figures = _scores(test, outcome.entities, parts["train"].sentences)
    return outcome.entities, {
        "scores": scores,
        "seconds": seconds,
        "figures": figures | outcome.figures(split_documents(test), settings.beta),
        "device": "a server" if settings.base_url else Workers(settings.device).alone().describe(),
    }


def measure_outside(found: list[list[Entity]], parts: Mapping[str, Part]) -> Measured:
    scores, figures = _scores(parts["test"].sentences, found, parts["train"].sentences)
    return found, {"scores": scores, "seconds": {}, "figures": figures, "device": None}
