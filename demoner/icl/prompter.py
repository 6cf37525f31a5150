"""The demonstrations and the prompt that each sentence gets."""

from collections.abc import Sequence

from demoner.demonstrations.ablations import with_label_noise
from demoner.demonstrations.label_words import label_words
from demoner.demonstrations.partition import label_partitions, partitioned, restricted
from demoner.demonstrations.record import Demonstration, Demonstrations
from demoner.demonstrations.strategies.base import FixedStrategy
from demoner.errors import DemonerError, unknown_name
from demoner.icl.prompts import prompt
from demoner.icl.settings import IclSettings, prompt_strategy
from demoner.io.readers import read_labelled
from demoner.text.documents import split_documents
from demoner.text.labels import type_names
from demoner.text.reach import learn_style
from demoner.text.sentence import Sentence, labels_of


class Prompter:
    def __init__(self, settings: IclSettings) -> None:
        strategy = prompt_strategy(settings)
        if (settings.train is None) == (settings.types is None):
            raise DemonerError(
                "give either labelled data to draw the demonstrations from, with --train, "
                "or just the types, with --types"
            )
        train = pool = []
        if settings.train is not None:
            train = pool = split_documents(read_labelled(settings.train, settings, role="train"))
        self.labels = labels_of(train) or type_names(settings.types or ())
        self.word_style = learn_style(train, settings.language)
        if not self.labels:
            raise DemonerError("the training data has no entities, and so no types to ask for")
        if settings.demos is not None:
            given = read_labelled(settings.demos, settings, known_labels=self.labels)
            pool = split_documents(given)
            self.labels = list(dict.fromkeys(self.labels + labels_of(pool)))
        for label in settings.descriptions.keys() - self.labels:
            raise unknown_name("type in descriptions", label, self.labels)
        if settings.label_accuracy is not None and len(self.labels) < 2:
            raise DemonerError("label_accuracy needs two or more types to confuse")
        self.names, self._settings = label_words(self.labels, settings), settings

        self._partitions = []
        if strategy.is_partitioned or settings.asking.partitions:
            shape = settings.proportion, settings.partitions
            self._partitions = label_partitions(self.labels, *shape, settings.seed)
        self._fixed: Demonstrations | None = None
        if not pool:
            self._fixed = ()
        elif isinstance(strategy, FixedStrategy):
            dense = settings.label_accuracy is not None
            self._fixed = self._reworked(strategy.choose_for_prompt(pool, settings, dense))
        else:
            self._choose = strategy.chooser(pool, settings)

    def demos_for(self, sentences: Sequence[Sentence]) -> list[Demonstrations]:
        if self._fixed is not None:
            return [self._fixed] * len(sentences)
        return [self._reworked(demos) for demos in self._choose(sentences)]

    def prompts(self, sentence: Sentence, demos: Demonstrations) -> list[str]:
        """One prompt or, for the single-type method, one for each type."""
        settings = self._settings
        if not settings.asking.splits_types:
            return [prompt(sentence, demos, self.names, settings)]
        return [
            prompt(
                sentence,
                [restricted(d, frozenset([label])) for d in demos],
                {label: name},
                settings,
            )
            for label, name in self.names.items()
        ]

    def _reworked(self, chosen: Demonstrations) -> Demonstrations:
        settings = self._settings
        # Show all of a sentence's spans, or the model would learn to leave entities out.
        demos = tuple(dict.fromkeys(Demonstration(demo.sentence) for demo in chosen))
        if settings.label_accuracy is not None:
            demos = with_label_noise(demos, self.labels, settings.label_accuracy, settings.seed)
        if self._partitions:
            demos = partitioned(demos, self._partitions, keep_empty=settings.keep_empty_copies)
        return demos * (1 + settings.duplicates) if settings.asking.duplicates else demos
