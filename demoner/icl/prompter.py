"""The demonstrations and the prompt that each sentence gets."""

from collections.abc import Sequence

from demoner.corpus.documents import split_documents
from demoner.corpus.readers import read_labelled
from demoner.corpus.sentence import Sentence, labels_of
from demoner.corpus.words import WordStyle
from demoner.demonstrations.ablations import duplicated, with_label_noise
from demoner.demonstrations.label_words import label_words
from demoner.demonstrations.partition import label_partitions, partitioned, restricted
from demoner.demonstrations.record import Demonstration
from demoner.demonstrations.strategies import fixed_demonstrations, strategy_by_input
from demoner.demonstrations.support import dense_support_set
from demoner.demonstrations.templates import masked_question_and_answer, question_and_answer
from demoner.errors import DemonerError, unknown_name
from demoner.icl.prompts import prompt
from demoner.icl.settings import IclSettings, prompt_strategy

Demos = tuple[Demonstration, ...]


class Prompter:
    def __init__(self, settings: IclSettings) -> None:
        strategy = prompt_strategy(settings)
        if settings.train is None:
            raise DemonerError("give labelled data to draw the demonstrations from, with --train")
        train = pool = split_documents(read_labelled(settings.train, settings, role="train"))
        self.labels, self.word_style = labels_of(train), WordStyle.learn(train)
        if not self.labels:
            raise DemonerError(
                "the training data has no entities, so there are no types to ask for"
            )
        if settings.demos is not None:
            pool = split_documents(
                read_labelled(settings.demos, settings, known_labels=self.labels)
            )
            self.labels = labels_of(train + pool)
        for label in settings.descriptions.keys() - self.labels:
            raise unknown_name("type in descriptions", label, self.labels)
        if settings.label_accuracy is not None and len(self.labels) < 2:
            raise DemonerError("label_accuracy needs two or more types to confuse")
        self.names, self._settings = label_words(self.labels, settings), settings

        self._partitions = []
        if "lsp" in (strategy, settings.method):
            shape = settings.proportion, settings.partitions
            self._partitions = label_partitions(self.labels, *shape, settings.seed)
            strategy = "kshot" if strategy == "lsp" else strategy
        fixed = fixed_demonstrations(strategy, pool, settings)
        if strategy == "kshot" and settings.label_accuracy is not None:
            fixed = tuple(
                map(Demonstration, dense_support_set(pool, settings.shots, settings.seed))
            )
        self._fixed = None if fixed is None else self._reworked(fixed)
        if fixed is None:
            self._choose = strategy_by_input(
                strategy, pool, settings.seed, settings.retrieval_model, settings.device
            )

    def demos_for(self, sentences: Sequence[Sentence]) -> list[Demos]:
        if self._fixed is not None:
            return [self._fixed] * len(sentences)
        return [self._reworked(demos) for demos in self._choose(sentences)]

    def prompts(self, sentence: Sentence, demos: Demos) -> list[str]:
        """One prompt or, for the single-type method, one for each type."""
        settings = self._settings
        template = masked_question_and_answer if settings.mask_sentences else question_and_answer
        if settings.method != "single-type":
            return [prompt(sentence, demos, template, self.names, settings.descriptions)]
        return [
            prompt(
                sentence,
                [restricted(demo, frozenset([label])) for demo in demos],
                template,
                {label: name},
                settings.descriptions,
            )
            for label, name in self.names.items()
        ]

    def _reworked(self, chosen: Demos) -> Demos:
        settings = self._settings
        # An answer that left out some of its sentence's entities would teach the model to.
        demos = tuple(dict.fromkeys(Demonstration(demo.sentence) for demo in chosen))
        if settings.label_accuracy is not None:
            demos = with_label_noise(demos, self.labels, settings.label_accuracy, settings.seed)
        if self._partitions:
            demos = partitioned(demos, self._partitions, keep_empty=settings.keep_empty_copies)
        return duplicated(demos, settings.duplicates) if settings.method == "duplicated" else demos
