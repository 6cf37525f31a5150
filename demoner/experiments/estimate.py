"""What a grid will cost in time and disk, from a short timing of each encoder."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from tqdm import tqdm

from demoner.demonstrations.mentions import top_mentions
from demoner.experiments.cells import Cell
from demoner.experiments.corpora import Corpora
from demoner.model.demo_source import demo_ids, demo_source_for
from demoner.runtime.reporting import plural, quiet
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import Settings, resolve
from demoner.text.documents import split_documents
from demoner.text.sampling import fixed_sample
from demoner.text.sentence import Sentence
from demoner.training import search, self_training
from demoner.training.checkpoints import Checkpoints
from demoner.training.context import TrainingContext
from demoner.training.data import load_data
from demoner.training.schedule import Schedule

_TIMED_STEPS, _TIMED_SENTENCES = 3, 30
_BYTES_A_RECORD, _BYTES_A_WORD = 4_000, 25
_PACE_SETTINGS = {"encoder", "source", "recipe", "drop_layers", "device", "precision", "threads"}


@dataclass(frozen=True)
class _Pace:
    trained: float  # Seconds a word.
    tagged: float
    model_bytes: int


def _words(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.offsets) for sentence in sentences)


def _pace(settings: Settings, train: list[Sentence]) -> _Pace:
    """The first step is not timed, since it also sets up the optimiser."""
    plain = {name: getattr(settings, name) for name in settings.model_fields_set & _PACE_SETTINGS}
    settings = resolve(**plain, train=train, strategy="none", head_start="random", average=0)
    use_threads(settings.threads)
    data = load_data(settings)
    context = TrainingContext(settings, data, Workers(settings.device).alone(), Checkpoints(None))
    source = demo_source_for(settings, data.train, context.render)
    ids = demo_ids(source, data.train, context.vocabulary.subwords)
    trainer = context.trainer(data.train, ids, "timing")
    batches = context.batches(data.train, lambda _, index, __: ids[index])
    trainer.run(batches, until=1)
    started = time.perf_counter()
    trainer.run(batches, until=1 + _TIMED_STEPS)
    trained = time.perf_counter()
    predictor = context.predictor(trainer.network, source)
    predictor.predict(tagged := fixed_sample(data.train, _TIMED_SENTENCES))
    tagging = (time.perf_counter() - trained) / _words(tagged)
    seen = [data.train[i] for step in range(_TIMED_STEPS) for i in trainer.schedule.batch(step + 1)]
    size = sum(weights.nbytes for weights in trainer.network.parameters())
    return _Pace((trained - started) / _words(seen), tagging, size)


def _work(cell: Cell, settings: Settings, corpora: Corpora, scored: bool) -> tuple[float, float]:
    """The words trained on, and the words tagged."""
    parts = corpora.parts(cell, scored=scored)
    train = split_documents(parts["train"].sentences)
    epochs, length = Schedule.of(len(train), settings).epochs, _words(train) / len(train)
    trained, tagged = float(epochs * _words(train)), 0.0
    if "dev" in parts:
        dev = _words(fixed_sample(parts["dev"].sentences, settings.dev_limit))
        tagged += dev * (epochs // settings.dev_every if settings.keeps_best else 1)
    if cell.strategy.is_searched and settings.is_exhaustive:
        trainings = math.prod(map(len, top_mentions(train, settings.top_k)))
        trained, tagged = trained * trainings, tagged * trainings
    elif cell.strategy.is_searched:
        tagged += search.TRIAL_BUDGET * length
    if "unlabeled" in parts:
        size = min(self_training.SENTENCES_A_ROUND, len(parts["unlabeled"].sentences))
        guessed = settings.rounds * size * length
        trained, tagged = trained + guessed, tagged + guessed
    return trained, tagged + (_words(parts["test"].sentences) if scored else 0)


def estimate(cells: Sequence[Cell], corpora: Corpora, *, keep_models: bool) -> str:
    sources = {cell.source.name: cell.source for cell in cells if cell.source}
    paces: dict[str, _Pace] = {}
    seconds = disk = 0.0
    for cell, is_source in [*((s, True) for s in sources.values()), *((c, False) for c in cells)]:
        parts = corpora.parts(cell, scored=not is_source)
        if not is_source:
            disk += _BYTES_A_RECORD + _BYTES_A_WORD * _words(parts["test"].sentences)
        if not isinstance(settings := cell.settings, Settings):
            continue
        if (key := repr([getattr(settings, name) for name in sorted(_PACE_SETTINGS)])) not in paces:
            with quiet():
                paces[key] = _pace(settings, parts["train"].sentences)
        trained, tagged = _work(cell, settings, corpora, not is_source)
        seconds += trained * paces[key].trained + tagged * paces[key].tagged
        disk += paces[key].model_bytes * (is_source or keep_models)
    said = f"estimate for the {plural(len(cells), 'cell')} to run: {tqdm.format_interval(seconds)}"
    said += f" on one process, and {tqdm.format_sizeof(disk, 'B')} of disk"
    if prompts := sum(cell.kind == "prompt" for cell in cells):
        said += f"; the time leaves out {plural(prompts, 'cell')} with an llm"
    return said
