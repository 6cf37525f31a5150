"""The `search` strategy: which of each type's top mentions to show."""

import itertools
import random
from collections.abc import Callable, Sequence
from typing import TypedDict

from demoner.demonstrations.mentions import top_mentions
from demoner.model.demo_source import FixedSource, demo_ids
from demoner.model.windows import DemoIds
from demoner.runtime.reporting import notice, plural
from demoner.tagging.prediction import Predictor
from demoner.text.sampling import fixed_sample, hold_out
from demoner.text.sentence import Sentence
from demoner.training.context import TrainingContext

# For each type, the rank of the mention that is shown. An empty one shows nothing.
Combination = tuple[int, ...]

_EXPLORING_SHARE = 0.6
_STEPS_WITH_NOTHING = 1 / 3
_HELD_OUT_SHARE = 0.2
# Dev sentences tagged over all trials: about the cost of one small training.
TRIAL_BUDGET = 2_700
_FEWEST_TRIAL_SENTENCES = 40


class Trial(TypedDict):
    mentions: dict[str, str]
    f1: float
    sentences: int
    chosen: bool


class _Search:
    def __init__(
        self,
        context: TrainingContext,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
        stage: str,
    ) -> None:
        self.context, self.train, self.dev, self.stage = context, train, dev, stage
        self.candidates = top_mentions(context.data.demos or train, context.settings.top_k)
        self.scores: dict[Combination, float] = {}
        self.scored_sentences = len(dev)

    @property
    def best(self) -> Combination:
        """The first tried wins a tie, and that is `popular`'s."""
        return max(self.scores, key=self.scores.__getitem__, default=(0,) * len(self.candidates))

    def demos(self, combination: Combination) -> FixedSource:
        pairs = zip(self.candidates, combination, strict=False)
        return FixedSource(self.context.render([options[rank] for options, rank in pairs]))

    def trials(self) -> list[Trial]:
        size, best = self.scored_sentences, self.best
        return [
            Trial(mentions=self._mentions(tried), f1=f1, sentences=size, chosen=tried == best)
            for tried, f1 in self.scores.items()
        ]

    def fast(self, *, finish: bool) -> Predictor | None:
        """Train on random combinations, choose one type at a time, and go on with the winner."""
        context = self.context

        def drawn(step: int, *_: object) -> DemoIds:
            generator = random.Random(f"{context.settings.seed} combination {step}")
            if context.settings.try_nothing and generator.random() < _STEPS_WITH_NOTHING:
                return ()
            return self._ids(tuple(generator.randrange(len(item)) for item in self.candidates))[0]

        trainer = context.trainer(self.train, self._ids(self.best), self.stage)
        until = int(_EXPLORING_SHARE * trainer.schedule.steps)
        trainer.run(context.batches(self.train, drawn), until=until)
        count = (
            1 + context.settings.try_nothing + sum(len(options) - 1 for options in self.candidates)
        )
        dev = fixed_sample(self.dev, max(_FEWEST_TRIAL_SENTENCES, TRIAL_BUDGET // count))
        self.scored_sentences = len(dev)
        notice(f"trying {plural(count, 'combination')} on {plural(len(dev), 'sentence')}")

        def measure(combination: Combination) -> float:
            predictor = context.predictor(trainer.network, self.demos(combination))
            return predictor.score(dev, context.workers)["f1"]

        for place, options in enumerate(self.candidates):
            best = self.best
            for rank in range(len(options)):
                combination = (*best[:place], rank, *best[place + 1 :])
                if combination not in self.scores:
                    self.scores[combination] = self._try(combination, measure, context)
        if context.settings.try_nothing:
            self.scores[()] = self._try((), measure, context)
        ids, source = self._ids(self.best), self.demos(self.best)
        return context.finish(trainer, self.train, ids, self.dev, source) if finish else None

    def exhaustive(self) -> None:
        """A training for each combination, spread over the processes."""
        alone = self.context.aside(alone=True)

        def measure(combination: Combination) -> float:
            demos = self.demos(combination)
            predictor = alone.fit(self.train, self.dev, demos, self._stage_of(combination))
            return predictor.score(self.dev)["f1"]

        combinations = list(itertools.product(*(range(len(item)) for item in self.candidates)))
        combinations += [()] * self.context.settings.try_nothing
        scores = self.context.workers.map(
            lambda share: [self._try(item, measure, alone) for item in share], combinations
        )
        self.scores = dict(zip(combinations, scores, strict=True))

    def _try(
        self,
        combination: Combination,
        measure: Callable[[Combination], float],
        context: TrainingContext,
    ) -> float:
        f1 = context.checkpoints.remembered(
            self._stage_of(combination),
            lambda: measure(combination),
            write=context.workers.rank == 0,
        )
        shown = ", ".join(f"{label}={text}" for label, text in self._mentions(combination).items())
        notice(f"F1 {100 * f1:.2f} with {shown if combination else 'no demonstration'}")
        return float(f1)

    def _stage_of(self, combination: Combination) -> str:
        if not combination:
            return f"{self.stage} with no demonstration"
        number = 0
        for options, rank in zip(self.candidates, combination, strict=True):
            number = number * len(options) + rank
        return f"{self.stage} combination {number + 1}"

    def _mentions(self, combination: Combination) -> dict[str, str]:
        if not combination:
            return {options[0].spans[0].label: "" for options in self.candidates}
        chosen = [options[rank] for options, rank in zip(self.candidates, combination, strict=True)]
        return {demo.spans[0].label: demo.sentence.entity(demo.spans[0]).text for demo in chosen}

    def _ids(self, combination: Combination) -> list[DemoIds]:
        return demo_ids(self.demos(combination), self.train, self.context.vocabulary.subwords)


def fit_by_search(
    context: TrainingContext, train: Sequence[Sentence], dev: Sequence[Sentence], stage: str
) -> tuple[Predictor, list[Trial]]:
    search = _Search(context, train, dev, stage) if dev else _held_out_search(context, train, stage)
    predictor = None
    if search.dev and context.settings.is_exhaustive:
        search.exhaustive()
    elif search.dev:
        predictor = search.fast(finish=bool(dev))
    return predictor or context.fit(train, dev, search.demos(search.best), stage), search.trials()


def _held_out_search(context: TrainingContext, train: Sequence[Sentence], stage: str) -> _Search:
    size = max(1, round(_HELD_OUT_SHARE * len(train)))
    held = hold_out(train, min(size, context.settings.dev_limit or size), context.settings.seed)
    if held:
        notice(
            f"no dev data: the search holds out {len(held)} of the {len(train)} training "
            "sentences, and the final model is trained on all of them"
        )
    else:
        notice("no dev data, and no sentence can be held out: showing the most frequent mentions")
    rest = [sentence for index, sentence in enumerate(train) if index not in held]
    return _Search(
        context.aside(), rest, [train[index] for index in sorted(held)], f"{stage} (held out)"
    )
