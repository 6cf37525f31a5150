"""The `search` strategy: which of each type's top mentions to show."""

import itertools
import random
from collections.abc import Callable, Sequence
from typing import TypedDict

from demoner.corpus.sampling import fixed_sample, hold_out
from demoner.corpus.sentence import Sentence
from demoner.demonstrations.mentions import top_mentions
from demoner.reporting import notice, plural
from demoner.tagger.demos import FixedDemos, demo_ids
from demoner.tagger.prediction import Predictor
from demoner.tagger.windows import DemoIds
from demoner.training.job import Job

# For each type, the rank of the mention that is shown.
Combination = tuple[int, ...]

_EXPLORING_SHARE = 0.6
_HELD_OUT_SHARE = 0.2
# Dev sentences tagged over all trials: about the cost of one small training.
_TRIAL_BUDGET = 2_700
_FEWEST_TRIAL_SENTENCES = 40


class Trial(TypedDict):
    mentions: dict[str, str]
    f1: float
    sentences: int
    chosen: bool


class _Search:
    def __init__(
        self, job: Job, train: Sequence[Sentence], dev: Sequence[Sentence], stage: str
    ) -> None:
        self.job, self.train, self.dev, self.stage = job, train, dev, stage
        self.candidates = top_mentions(job.data.demos or train, job.settings.top_k)
        self.scores: dict[Combination, float] = {}
        self.scored_sentences = len(dev)

    @property
    def best(self) -> Combination:
        """The first tried wins a tie, and that is `popular`'s."""
        return max(self.scores, key=self.scores.__getitem__, default=(0,) * len(self.candidates))

    def demos(self, combination: Combination) -> FixedDemos:
        pairs = zip(self.candidates, combination, strict=True)
        return FixedDemos(self.job.render([options[rank] for options, rank in pairs]))

    def trials(self) -> list[Trial]:
        return [
            Trial(
                mentions=self._mentions(combination),
                f1=f1,
                sentences=self.scored_sentences,
                chosen=combination == self.best,
            )
            for combination, f1 in self.scores.items()
        ]

    def fast(self, *, finish: bool) -> Predictor | None:
        """Train on random combinations, choose one type at a time, and go on with the winner."""
        job = self.job

        def drawn(step: int, _: int) -> DemoIds:
            generator = random.Random(f"{job.settings.seed} combination {step}")
            return self._ids(tuple(generator.randrange(len(item)) for item in self.candidates))[0]

        trainer = job.trainer(self.train, self._ids(self.best), self.stage)
        until = int(_EXPLORING_SHARE * trainer.schedule.steps)
        trainer.run(job.batches(self.train, drawn), until=until)
        count = 1 + sum(len(options) - 1 for options in self.candidates)
        dev = fixed_sample(self.dev, max(_FEWEST_TRIAL_SENTENCES, _TRIAL_BUDGET // count))
        self.scored_sentences = len(dev)
        notice(f"trying {plural(count, 'combination')} on {plural(len(dev), 'sentence')}")

        def measure(combination: Combination) -> float:
            predictor = Predictor(trainer.network, self.demos(combination), job.word_style)
            return predictor.score(dev, job.workers)["f1"]

        for place, options in enumerate(self.candidates):
            best = self.best
            for rank in range(len(options)):
                combination = (*best[:place], rank, *best[place + 1 :])
                if combination not in self.scores:
                    self.scores[combination] = self._try(combination, measure, job)
        if not finish:
            return None
        return job.finish(
            trainer, self.train, self._ids(self.best), self.dev, self.demos(self.best)
        )

    def exhaustive(self) -> None:
        """A training for each combination, spread over the processes."""
        alone = self.job.aside(alone=True)

        def measure(combination: Combination) -> float:
            demos = self.demos(combination)
            predictor = alone.fit(self.train, self.dev, demos, self._stage_of(combination))
            return predictor.score(self.dev)["f1"]

        combinations = list(itertools.product(*(range(len(item)) for item in self.candidates)))
        scores = self.job.workers.map(
            lambda share: [self._try(item, measure, alone) for item in share], combinations
        )
        self.scores = dict(zip(combinations, scores, strict=True))

    def _try(
        self, combination: Combination, measure: Callable[[Combination], float], job: Job
    ) -> float:
        f1 = job.checkpoints.remembered(
            self._stage_of(combination), lambda: measure(combination), write=job.workers.rank == 0
        )
        shown = ", ".join(f"{label}={text}" for label, text in self._mentions(combination).items())
        notice(f"F1 {100 * f1:.2f} with {shown}")
        return float(f1)

    def _stage_of(self, combination: Combination) -> str:
        number = 0
        for options, rank in zip(self.candidates, combination, strict=True):
            number = number * len(options) + rank
        return f"{self.stage} combination {number + 1}"

    def _mentions(self, combination: Combination) -> dict[str, str]:
        chosen = [options[rank] for options, rank in zip(self.candidates, combination, strict=True)]
        return {demo.spans[0].label: demo.sentence.entity(demo.spans[0]).text for demo in chosen}

    def _ids(self, combination: Combination) -> list[DemoIds]:
        return demo_ids(self.demos(combination), self.train, self.job.vocabulary.subwords)


def fit_by_search(
    job: Job, train: Sequence[Sentence], dev: Sequence[Sentence], stage: str
) -> tuple[Predictor, list[Trial]]:
    search = _Search(job, train, dev, stage) if dev else _held_out_search(job, train, stage)
    predictor = None
    if search.dev and job.settings.search == "exhaustive":
        search.exhaustive()
    elif search.dev:
        predictor = search.fast(finish=bool(dev))
    return predictor or job.fit(train, dev, search.demos(search.best), stage), search.trials()


def _held_out_search(job: Job, train: Sequence[Sentence], stage: str) -> _Search:
    size = max(1, round(_HELD_OUT_SHARE * len(train)))
    held = hold_out(train, min(size, job.settings.dev_limit or size), job.settings.seed)
    if held:
        notice(
            f"no dev data: the search holds out {len(held)} of the {len(train)} training "
            "sentences, and the final model is trained on all of them"
        )
    else:
        notice("no dev data, and no sentence can be held out: showing the most frequent mentions")
    rest = [sentence for index, sentence in enumerate(train) if index not in held]
    return _Search(
        job.aside(), rest, [train[index] for index in sorted(held)], f"{stage} (held out)"
    )
