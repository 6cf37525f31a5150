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
from demoner.io.labelled import read_labelled
from demoner.text.documents import split_documents
from demoner.text.labels import type_names
from demoner.text.reach import learn_style
from demoner.text.sentence import Sentence, labels_of


class Prompter:
    """`labels` are the types to ask for, and `names` has the word for each in the prompt."""

    def __init__(self, settings: IclSettings) -> None:
        self._settings = settings
        strategy = prompt_strategy(settings)
        train = _read_train(settings)
        self.word_style = learn_style(train, settings.language)
        self.labels = labels_of(train) or type_names(settings.types or ())
        if not self.labels:
            raise DemonerError("the training data has no entities, and so no types to ask for")
        pool = train
        if settings.demos is not None:
            given = read_labelled(settings.demos, settings, known_labels=self.labels)
            pool = split_documents(given)
            self.labels = list(dict.fromkeys(self.labels + labels_of(pool)))
        _check_against_types(settings, self.labels)
        self.names = label_words(self.labels, settings)

        self._partitions = []
        if strategy.is_partitioned or settings.asking.partitions:
            self._partitions = label_partitions(
                self.labels, settings.proportion, settings.partitions, settings.seed
            )
        self._fixed: Demonstrations | None = None
        if not pool:
            self._fixed = ()
        elif isinstance(strategy, FixedStrategy):
            dense = settings.label_accuracy is not None
            self._fixed = self._as_shown(strategy.choose_for_prompt(pool, settings, dense))
        else:
            self._choose = strategy.chooser(pool, settings)

    def demos_for(self, sentences: Sequence[Sentence]) -> list[Demonstrations]:
        if self._fixed is not None:
            return [self._fixed] * len(sentences)
        return [self._as_shown(demos) for demos in self._choose(sentences)]

    def prompts(self, sentence: Sentence, demos: Demonstrations) -> list[str]:
        """One prompt or, for the single-type method, one for each type."""
        if not self._settings.asking.splits_types:
            return [prompt(sentence, demos, self.names, self._settings)]
        prompts = []
        for label, name in self.names.items():
            of_type = [restricted(demo, frozenset([label])) for demo in demos]
            prompts.append(prompt(sentence, of_type, {label: name}, self._settings))
        return prompts

    def _as_shown(self, chosen: Demonstrations) -> Demonstrations:
        settings = self._settings
        # Show all of a sentence's spans, or the model would learn to leave entities out.
        demos = tuple(dict.fromkeys(Demonstration(demo.sentence) for demo in chosen))
        if settings.label_accuracy is not None:
            demos = with_label_noise(demos, self.labels, settings.label_accuracy, settings.seed)
        if self._partitions:
            demos = partitioned(demos, self._partitions, keep_empty=settings.keep_empty_copies)
        if settings.asking.duplicates:
            demos *= 1 + settings.duplicates
        return demos


def _read_train(settings: IclSettings) -> list[Sentence]:
    if (settings.train is None) == (settings.types is None):
        raise DemonerError(
            "give either labelled data to draw the demonstrations from, with --train, "
            "or just the types, with --types"
        )
    if settings.train is None:
        return []
    return split_documents(read_labelled(settings.train, settings, role="train"))


def _check_against_types(settings: IclSettings, labels: list[str]) -> None:
    for label in settings.descriptions:
        if label not in labels:
            raise unknown_name("type in descriptions", label, labels)
    if settings.label_accuracy is not None and len(labels) < 2:
        raise DemonerError("label_accuracy needs two or more types to confuse")
