"""What follows each input: demonstrations chosen, rendered, and fitted to the encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from demoner.demonstrations.record import Chooser, Demonstration, Parts, Template, VocabularyEntry
from demoner.demonstrations.shortening import shorten
from demoner.demonstrations.strategies import strategy_named
from demoner.demonstrations.strategies.base import PerInputStrategy
from demoner.errors import DemonerError
from demoner.model.subwords import Subwords
from demoner.model.windows import DemoIds, Layout
from demoner.runtime.reporting import notice
from demoner.settings import Settings
from demoner.text.sentence import Sentence


@dataclass
class Renderer:
    template: Template
    label_words: Mapping[str, str]
    whole_labels: bool
    subwords: Subwords
    layout: Layout
    _has_warned: bool = field(default=False, init=False)

    def __call__(self, demos: Sequence[Demonstration]) -> Parts:
        length, budget = self._length(demos), self.layout.demo_budget
        if length <= budget:
            return self._render(demos)
        short = shorten(demos, lambda tried: self._length(tried) <= budget)
        if self._length(short) > budget and not self.layout.one_way:
            raise DemonerError(
                f"showing every type takes {self._length(short)} subwords, but full attention "
                f"leaves room for {budget}; use one-way attention or the lexical template"
            )
        if not self._has_warned:
            self._has_warned = True
            notice(
                f"the demonstrations take {length} subwords where {budget} fit, so they were "
                f"shortened ({len(short)} of {len(demos)} kept); every type is still shown"
            )
        return self._render(short)

    def _render(self, demos: Sequence[Demonstration]) -> Parts:
        spell = VocabularyEntry if self.whole_labels else str
        names = {label: spell(word) for label, word in self.label_words.items()}
        parts = [self.template(demo, names) for demo in demos]
        parts = [part.split() if isinstance(part, str) else part for part in parts]
        for part in parts:
            if not isinstance(part, Sequence) or not all(isinstance(word, str) for word in part):
                raise DemonerError("a template must return a string or a list of words")
        return tuple(tuple(part) for part in parts if part)

    def _length(self, demos: Sequence[Demonstration]) -> int:
        return sum(len(self.subwords.of_words(part)) + 1 for part in self._render(demos))


@dataclass(frozen=True)
class FixedSource:
    """The same words after every input."""

    parts: Parts

    def __call__(self, sentences: Sequence[Sentence]) -> list[Parts]:
        return [self.parts] * len(sentences)


@dataclass(frozen=True)
class PerInputSource:
    strategy: PerInputStrategy
    choose: Chooser
    pool: Sequence[Sentence]
    render: Renderer

    def __call__(self, sentences: Sequence[Sentence]) -> list[Parts]:
        return [self.render(demos) for demos in self.choose(sentences)]


DemoSource = FixedSource | PerInputSource


def demo_ids(
    source: DemoSource, sentences: Sequence[Sentence], subwords: Subwords
) -> list[DemoIds]:
    if isinstance(source, FixedSource):
        return [tuple(map(subwords.of_words, source.parts))] * len(sentences)
    return [tuple(map(subwords.of_words, parts)) for parts in source(sentences)]


def demo_source_for(settings: Settings, pool: Sequence[Sentence], render: Renderer) -> DemoSource:
    strategy = strategy_named(settings.strategy)
    if isinstance(strategy, PerInputStrategy):
        return PerInputSource(strategy, strategy.chooser(pool, settings), pool, render)
    parts = render(strategy.choose(pool, settings))
    return FixedSource(strategy.reworded(parts, render.subwords, settings.seed))
