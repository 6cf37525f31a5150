"""What follows each input: demonstrations chosen, rendered, and fitted to the encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from demoner.demonstrations.record import Chooser, Demonstration, Parts, Template, VocabularyEntry
from demoner.demonstrations.shortening import shorten
from demoner.demonstrations.strategies import strategy_named
from demoner.demonstrations.strategies.base import PerInputStrategy
from demoner.errors import DemonerError
from demoner.model.subwords import Subwords
from demoner.model.windows import DemoIds, Layout, demo_length
from demoner.runtime.reporting import notice
from demoner.settings import Settings
from demoner.text.sentence import Sentence


@dataclass
class Renderer:
    """Turns demonstrations into words, and shortens them where they do not fit.

    With `whole_labels`, a type's name is looked up whole in the vocabulary. With `names_first`,
    the words open with one part for each type, which is its name.
    """

    template: Template
    label_words: Mapping[str, str]
    whole_labels: bool
    subwords: Subwords
    layout: Layout
    names_first: bool = False
    _has_warned: bool = field(default=False, init=False)

    def __call__(self, demos: Sequence[Demonstration]) -> Parts:
        length = self._length(demos)
        budget = self.layout.demo_budget
        if length <= budget:
            return self._render(demos)
        short = shorten(demos, lambda tried: self._length(tried) <= budget) if demos else ()
        if self._length(short) > budget and not self.layout.one_way:
            raise DemonerError(
                f"showing every type takes {self._length(short)} subwords, but full attention "
                f"leaves room for {budget}; use one-way attention or the lexical template"
            )
        if demos and not self._has_warned:
            self._has_warned = True
            notice(
                f"the demonstrations take {length} subwords where {budget} fit, so they were "
                f"shortened ({len(short)} of {len(demos)} kept); every type is still shown"
            )
        return self._render(short)

    @property
    def opening(self) -> Parts:
        """The parts that come before any demonstration's."""
        if not self.names_first:
            return ()
        return tuple(tuple(name.split()) for name in self.label_words.values())

    def _render(self, demos: Sequence[Demonstration]) -> Parts:
        names = dict(self.label_words)
        if self.whole_labels:
            names = {label: VocabularyEntry(name) for label, name in names.items()}
        parts = list(self.opening)
        for demo in demos:
            words = self.template(demo, names)
            if isinstance(words, str):
                words = words.split()
            if not isinstance(words, Sequence) or not all(isinstance(word, str) for word in words):
                raise DemonerError("a template must return a string or a list of words")
            if words:
                parts.append(tuple(words))
        return tuple(parts)

    def _length(self, demos: Sequence[Demonstration]) -> int:
        return demo_length(_part_ids(self._render(demos), self.subwords))


@dataclass(frozen=True)
class FixedSource:
    """The same words after every input.

    `holds_text` is False where none of them come from the user's text, as with types' names.
    """

    parts: Parts
    holds_text: bool = True

    def __call__(self, sentences: Sequence[Sentence]) -> list[Parts]:
        return [self.parts] * len(sentences)


@dataclass(frozen=True)
class PerInputSource:
    """Demonstrations that are chosen from `pool` for each input."""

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
        return [_part_ids(source.parts, subwords)] * len(sentences)
    return [_part_ids(parts, subwords) for parts in source(sentences)]


def _part_ids(parts: Parts, subwords: Subwords) -> DemoIds:
    return tuple(subwords.of_words(part) for part in parts)


def demo_source_for(settings: Settings, pool: Sequence[Sentence], render: Renderer) -> DemoSource:
    strategy = strategy_named(settings.strategy)
    if isinstance(strategy, PerInputStrategy):
        return PerInputSource(strategy, strategy.chooser(pool, settings), pool, render)
    parts = render(strategy.choose(pool, settings))
    shown = strategy.reworded(parts[len(render.opening) :], render.subwords, settings.seed)
    holds_text = strategy.stores_sentences and bool(shown)
    return FixedSource(render.opening + shown, holds_text)
