"""The `search` strategy: which of each type's top mentions to show."""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypedDict

from demoner.demonstrations.mentions import top_mentions
from demoner.demonstrations.record import Demonstration
from demoner.demonstrations.strategies import strategy_named
from demoner.model.demo_source import FixedSource, Renderer, demo_ids
from demoner.model.windows import DemoIds
from demoner.runtime.reporting import notice, plural
from demoner.settings import Settings
from demoner.text.sampling import fixed_sample, hold_out
from demoner.text.sentence import Sentence
from demoner.training.data import TrainingData
from demoner.training.job import Job
from demoner.training.pipeline import Stage
from demoner.training.stages.fine_tuning import FineTuner
from demoner.training.start import Tagger

# For each type, the rank of the mention that is shown.
Combination = tuple[int, ...]
NOTHING: Combination = ()
# The F1 with these demonstrations. The job has the trial's name.
Measure = Callable[[FixedSource, Job], float]

# The share of the steps that come before the choice, and the share of those that show nothing.
_EXPLORING_SHARE = 0.6
_SHARE_WITH_NOTHING = 1 / 3
_HELD_OUT_SHARE = 0.2
# Dev sentences tagged over all trials: about the cost of one small training.
TRIAL_BUDGET = 2_700
_BUDGET_WITH_A_BASE = 900
_FEWEST_TRIAL_SENTENCES = 40


class Trial(TypedDict):
    mentions: dict[str, str]
    f1: float
    sentences: int
    chosen: bool


class Trials:
    """The combinations of a pool's top mentions, and the F1 of those that have been tried."""

    def __init__(self, pool: Sequence[Sentence], settings: Settings, render: Renderer) -> None:
        self._candidates = top_mentions(pool, settings.top_k)
        self._tries_nothing = settings.try_nothing
        self._render = render
        self._scores: dict[Combination, float] = {}
        self._scored_sentences = 0

    @property
    def best(self) -> Combination:
        """The first that was tried wins a tie. It has the most frequent mentions."""
        most_frequent = (0,) * len(self._candidates)
        return max(self._scores, key=self._scores.__getitem__, default=most_frequent)

    def demos(self, combination: Combination) -> FixedSource:
        return FixedSource(self._render(self._shown(combination)))

    def drawn(self, generator: random.Random) -> Combination:
        if self._tries_nothing and generator.random() < _SHARE_WITH_NOTHING:
            return NOTHING
        return tuple(generator.randrange(len(options)) for options in self._candidates)

    def try_type_by_type(
        self,
        tagger_with: Callable[[FixedSource], Tagger],
        dev: Sequence[Sentence],
        job: Job,
        budget: int = TRIAL_BUDGET,
    ) -> None:
        """Choose each type's mention in turn, with the best so far for the other types."""
        count = 1 + sum(len(options) - 1 for options in self._candidates)
        if self._tries_nothing:
            count += 1
        sample = fixed_sample(dev, max(_FEWEST_TRIAL_SENTENCES, budget // count))
        self._scored_sentences = len(sample)
        notice(f"trying {plural(count, 'combination')} on {plural(len(sample), 'sentence')}")

        def measure(demos: FixedSource, trial: Job) -> float:
            return trial.score(tagger_with(demos), sample)["f1"]

        for place, options in enumerate(self._candidates):
            best = self.best
            for rank in range(len(options)):
                combination = (*best[:place], rank, *best[place + 1 :])
                if combination not in self._scores:
                    self._scores[combination] = self._try(combination, measure, job)
        if self._tries_nothing:
            self._scores[NOTHING] = self._try(NOTHING, measure, job)

    def try_all(
        self, train_with: Callable[[FixedSource, Job], Tagger], dev: Sequence[Sentence], job: Job
    ) -> None:
        """Train with every combination. Each process takes a share of them."""
        ranks = [range(len(options)) for options in self._candidates]
        combinations = list(itertools.product(*ranks))
        if self._tries_nothing:
            combinations.append(NOTHING)

        def measure(demos: FixedSource, trial: Job) -> float:
            return trial.score(train_with(demos, trial), dev)["f1"]

        def try_share(share: Sequence[Combination]) -> list[float]:
            return [self._try(combination, measure, job.alone()) for combination in share]

        scores = job.workers.map(try_share, combinations)
        self._scores = dict(zip(combinations, scores, strict=True))
        self._scored_sentences = len(dev)

    def report(self) -> list[Trial]:
        best = self.best
        return [
            Trial(
                mentions=self._mentions(combination),
                f1=f1,
                sentences=self._scored_sentences,
                chosen=combination == best,
            )
            for combination, f1 in self._scores.items()
        ]

    def _try(self, combination: Combination, measure: Measure, job: Job) -> float:
        trial = job.aside(f"{job.name} {self._title(combination)}")
        f1 = float(trial.remembered(lambda: measure(self.demos(combination), trial)))
        shown = "no demonstration"
        if combination != NOTHING:
            mentions = self._mentions(combination)
            shown = ", ".join(f"{label}={text}" for label, text in mentions.items())
        notice(f"F1 {100 * f1:.2f} with {shown}")
        return f1

    def _title(self, combination: Combination) -> str:
        if combination == NOTHING:
            return "with no demonstration"
        number = 0
        for options, rank in zip(self._candidates, combination, strict=True):
            number = number * len(options) + rank
        return f"combination {number + 1}"

    def _shown(self, combination: Combination) -> list[Demonstration]:
        return [self._candidates[place][rank] for place, rank in enumerate(combination)]

    def _mentions(self, combination: Combination) -> dict[str, str]:
        """Each type's shown mention, which is empty where nothing is shown."""
        mentions = {options[0].spans[0].label: "" for options in self._candidates}
        for demo in self._shown(combination):
            entity = demo.sentence.entity(demo.spans[0])
            mentions[entity.label] = entity.text
        return mentions


class Search(Stage):
    """Chooses the demonstrations, and trains with them."""

    @staticmethod
    def is_wanted(settings: Settings, data: TrainingData) -> bool:
        return strategy_named(settings.strategy).is_searched

    def apply(self, tagger: Tagger, data: TrainingData, job: Job) -> Tagger:
        if not data.dev:
            trials = self._search_on_held_out(data, job.aside(f"{job.name} (held out)"))
            tagger = self._train_anew(trials.demos(trials.best), data, job)
        elif self.settings.is_exhaustive:
            trials = self._search_exhaustively(data, job)
            tagger = self._train_anew(trials.demos(trials.best), data, job)
        elif self.settings.uses_base:
            trials = self._search_untrained(tagger, data, job)
            tagger = self._train_anew(trials.demos(trials.best), data, job)
        else:
            trials, fine_tuner = self._search_fast(tagger, data, job)
            tagger = fine_tuner.finish(replace(tagger, demo_source=trials.demos(trials.best)))
        if report := trials.report():
            job.reports["search"] = report
        return tagger

    def _search_fast(
        self, tagger: Tagger, data: TrainingData, job: Job
    ) -> tuple[Trials, FineTuner]:
        """Train part of the way on random combinations, so that one network can judge them all."""
        trials = self._trials(data)

        def random_demo(step: int, index: int, sentence: Sentence) -> DemoIds:
            generator = random.Random(f"{self.settings.seed} combination {step}")
            demos = trials.demos(trials.drawn(generator))
            return demo_ids(demos, [sentence], tagger.network.subwords)[0]

        fine_tuner = FineTuner(tagger, data, self.settings, job)
        fine_tuner.train_until(int(_EXPLORING_SHARE * fine_tuner.schedule.steps), random_demo)
        trials.try_type_by_type(lambda demos: replace(tagger, demo_source=demos), data.dev, job)
        return trials, fine_tuner

    def _search_untrained(self, tagger: Tagger, data: TrainingData, job: Job) -> Trials:
        """A base tags as it starts, so a trial only sets the head for its demonstrations."""
        trials = self._trials(data)

        def tagger_with(demos: FixedSource) -> Tagger:
            self.earlier.start.set_first_weights(tagger.network, data, demos)
            return replace(tagger, demo_source=demos)

        trials.try_type_by_type(tagger_with, data.dev, job, _BUDGET_WITH_A_BASE)
        return trials

    def _search_exhaustively(self, data: TrainingData, job: Job) -> Trials:
        trials = self._trials(data)
        trials.try_all(lambda demos, trial: self._train_anew(demos, data, trial), data.dev, job)
        return trials

    def _search_on_held_out(self, data: TrainingData, job: Job) -> Trials:
        """Some training sentences stand in for dev data. Weakly labelled ones never do."""
        size = max(1, round(_HELD_OUT_SHARE * len(data.train)))
        size = min(size, self.settings.dev_limit or size)
        held = hold_out(data.train, size, self.settings.seed)
        if not held:
            notice(
                "no dev data, and no sentence can be held out: showing the most frequent mentions"
            )
            return self._trials(data)
        notice(
            f"no dev data: the search holds out {len(held)} of the {len(data.train)} training "
            "sentences, and the final model is trained on all of them"
        )
        rest = [sentence for index, sentence in enumerate(data.train) if index not in held]
        divided = replace(data, train=rest, dev=[data.train[index] for index in sorted(held)])
        if self.settings.is_exhaustive:
            return self._search_exhaustively(divided, job)
        tagger = self.earlier.train(divided, job)
        if self.settings.uses_base:
            return self._search_untrained(tagger, divided, job)
        trials, _ = self._search_fast(tagger, divided, job)
        return trials

    def _trials(self, data: TrainingData) -> Trials:
        return Trials(data.pool(self.settings), self.settings, self.earlier.start.render)

    def _train_anew(self, demos: FixedSource, data: TrainingData, job: Job) -> Tagger:
        tagger = self.earlier.train(data, job, demos)
        if self.settings.epochs == 0:
            return tagger
        return FineTuner(tagger, data, self.settings, job).finish(tagger)
