"""What a grid will cost in time and disk, from a short timing of each encoder."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from demoner.demonstrations.mentions import top_mentions
from demoner.experiments.cells import Cell
from demoner.experiments.corpora import Corpora, Part
from demoner.runtime.reporting import plural, quiet
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import Settings, resolve
from demoner.text.documents import split_documents
from demoner.text.sampling import fixed_sample
from demoner.text.sentence import Sentence
from demoner.training.data import load_data
from demoner.training.job import Job
from demoner.training.schedule import Schedule
from demoner.training.stages import search, self_training
from demoner.training.stages.fine_tuning import FineTuner
from demoner.training.start import Start

_TIMED_STEPS = 3
_TIMED_SENTENCES = 30
_BYTES_A_RECORD = 4_000
_BYTES_A_WORD = 25
_PACE_SETTINGS = {"encoder", "source", "recipe", "drop_layers", "device", "precision", "threads"}


@dataclass(frozen=True)
class _Pace:
    """`trained` and `tagged` are in seconds a word."""

    trained: float
    tagged: float
    model_bytes: int


def _words(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.offsets) for sentence in sentences)


def _pace(settings: Settings, train: list[Sentence]) -> _Pace:
    """The first step is not timed, since it also sets up the optimiser."""
    plain = {name: getattr(settings, name) for name in settings.model_fields_set & _PACE_SETTINGS}
    settings = resolve(
        **plain, base="none", train=train, strategy="none", head_start="random", average=0
    )
    use_threads(settings.threads)
    data = load_data(settings)
    workers = Workers(settings.device).alone()
    tagger = Start(settings, data, workers.device).tagger(data)
    fine_tuner = FineTuner(tagger, data, settings, Job("timing", workers))

    def seconds_until(step: int) -> float:
        started = time.perf_counter()
        fine_tuner.train_until(step, lambda *_: ())  # No sentence gets a demonstration.
        return time.perf_counter() - started

    seconds_until(1)
    training = seconds_until(1 + _TIMED_STEPS)
    batches = [fine_tuner.schedule.batch(step + 1) for step in range(_TIMED_STEPS)]
    trained = [data.train[index] for batch in batches for index in batch]

    tagged = fixed_sample(data.train, _TIMED_SENTENCES)
    started = time.perf_counter()
    tagger.predict(tagged)
    tagging = time.perf_counter() - started
    size = sum(weights.nbytes for weights in tagger.network.parameters())
    return _Pace(training / _words(trained), tagging / _words(tagged), size)


def _work(cell: Cell, settings: Settings, parts: Mapping[str, Part]) -> tuple[float, float]:
    """The words trained on, and the words tagged."""
    train = split_documents(parts["train"].sentences)
    epochs = Schedule.of(len(train), settings).epochs
    sentence_length = _words(train) / len(train)
    trained = float(epochs * _words(train))
    tagged = 0.0
    if "dev" in parts:
        scorings = epochs // settings.dev_every if settings.keeps_best else 1
        tagged += scorings * _words(fixed_sample(parts["dev"].sentences, settings.dev_limit))
    if cell.strategy.is_searched and settings.is_exhaustive:
        trainings = math.prod(map(len, top_mentions(train, settings.top_k)))
        trained *= trainings
        tagged *= trainings
    elif cell.strategy.is_searched:
        tagged += search.TRIAL_BUDGET * sentence_length
    if "unlabeled" in parts:
        a_round = min(self_training.SENTENCES_A_ROUND, len(parts["unlabeled"].sentences))
        self_labelled = settings.rounds * a_round * sentence_length
        trained += self_labelled
        tagged += self_labelled
    if "test" in parts:
        tagged += _words(parts["test"].sentences)
    return trained, tagged


def estimate(cells: Sequence[Cell], corpora: Corpora, *, keep_models: bool) -> str:
    sources = {cell.source.name: cell.source for cell in cells if cell.source}
    runs = [(source, True) for source in sources.values()] + [(cell, False) for cell in cells]
    paces: dict[str, _Pace] = {}
    seconds = disk = 0.0
    for cell, is_source in runs:
        parts = corpora.parts(cell, scored=not is_source)
        if not is_source:
            disk += _BYTES_A_RECORD + _BYTES_A_WORD * _words(parts["test"].sentences)
        settings = cell.settings
        if not isinstance(settings, Settings):
            continue
        key = repr([getattr(settings, name) for name in sorted(_PACE_SETTINGS)])
        if key not in paces:
            with quiet():
                paces[key] = _pace(settings, parts["train"].sentences)
        pace = paces[key]
        trained, tagged = _work(cell, settings, parts)
        seconds += trained * pace.trained + tagged * pace.tagged
        if is_source or keep_models:
            disk += pace.model_bytes

    message = (
        f"estimate for the {plural(len(cells), 'cell')} to run: {tqdm.format_interval(seconds)} "
        f"on one process, and {tqdm.format_sizeof(disk, 'B')} of disk"
    )
    if prompts := sum(cell.kind == "prompt" for cell in cells):
        message += f"; the time leaves out {plural(prompts, 'cell')} with an llm"
    return message
