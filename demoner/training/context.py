"""What the trainings of one run have in common."""

import copy
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from demoner.demonstrations.label_words import label_words
from demoner.demonstrations.templates import template_named
from demoner.errors import DemonerError
from demoner.evidence.retyping import Retyper
from demoner.model.demo_source import DemoSource, PerInputSource, Renderer, demo_ids
from demoner.model.encoder import WordEncoder
from demoner.model.masked_lm import MaskedLM
from demoner.model.network import Network
from demoner.model.pretrained import Vocabulary, fit_encoder, load_model, warn_of_poor_fit
from demoner.model.windows import DemoIds, Layout
from demoner.runtime.reporting import notice
from demoner.runtime.workers import Workers
from demoner.settings import Settings
from demoner.store.contents import check_contents
from demoner.store.location import DESCRIPTION_FILE, read_description
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Sentence
from demoner.text.terms import TermList
from demoner.text.words import WordStyle
from demoner.training.checkpoints import Checkpoints
from demoner.training.data import TrainingData
from demoner.training.examples import BatchAt, Example
from demoner.training.history import History
from demoner.training.loop import Trainer
from demoner.training.outside_bias import favour_outside
from demoner.training.prototypes import start_from_prototypes
from demoner.training.schedule import Schedule
from demoner.training.swapping import MentionSwapper
from demoner.training.term_examples import TermExamples
from demoner.training.term_screening import plausible_terms
from demoner.training.transfer import source_head

# The demonstration of a training sentence, from the step, its index, and its swapped form.
DemoAt = Callable[[int, int, Sentence], DemoIds]

_COPIES_WITH_TERMS = 3


def vocabulary_for(settings: Settings, style: WordStyle) -> Vocabulary:
    name = settings.source or settings.encoder
    if Path(name, DESCRIPTION_FILE).is_file():
        if "export" in (description := read_description(Path(name))):
            raise DemonerError(
                f"{name} is an exported model, which can tag but not be trained; "
                "give the folder that it was exported from"
            )
        check_contents(Path(name), description)
    return Vocabulary(
        name,
        one_way=settings.attention == "one-way",
        word_ends=settings.word_state == "ends",
        recase=settings.recase,
        joins_pieces=bool(style.inner_cuts),
    )


def renderer_for(
    settings: Settings, labels: Sequence[str], vocabulary: Vocabulary, layout: Layout
) -> Renderer:
    template, words = template_named(settings.template), label_words(labels, settings)
    whole_labels = settings.label_tokens == "vocabulary"
    return Renderer(template, words, whole_labels, vocabulary.subwords, layout)


class TrainingContext:
    def __init__(
        self, settings: Settings, data: TrainingData, workers: Workers, checkpoints: Checkpoints
    ) -> None:
        self.settings, self.data = settings, data
        self.workers, self.checkpoints = workers, checkpoints
        self.history = History()
        if settings.source and "encoder" in settings.model_fields_set and not settings.retype:
            notice(f"the encoder comes from {settings.source}, so {settings.encoder} is not used")
        self.vocabulary = vocabulary_for(settings, data.word_style)
        warn_of_poor_fit(self.vocabulary, data.train)
        self._source_head = None
        if settings.source and settings.transfer == "full":
            self._source_head = source_head(settings.source, data.labels)
        encoder = fit_encoder(self._load_model(), self.vocabulary)
        self._unused, self._layout = [encoder], encoder.layout
        self.render = renderer_for(settings, data.labels, self.vocabulary, encoder.layout)
        self.word_style = data.word_style
        self._trained_terms: tuple[TermList, ...] = ()  # Chosen with the first network.
        self._masked_lm = MaskedLM(settings.encoder, workers.device) if settings.retype else None

    @property
    def watches_dev(self) -> bool:
        return self.settings.keeps_best or self.history.is_logged

    def aside(self, *, alone: bool = False) -> "TrainingContext":
        """For trainings whose model is not kept, so that they stay out of the history.

        With `alone` they run on this process only, even inside a distributed launch.
        """
        context = copy.copy(self)
        context.history, context.workers = (
            History(),
            self.workers.alone() if alone else self.workers,
        )
        return context

    def trainer(
        self, sentences: Sequence[Sentence], demos: Sequence[DemoIds], stage: str
    ) -> Trainer:
        """A fresh network, ready for its first step or resumed from the stage's checkpoint."""
        settings, subwords = self.settings, self.vocabulary.subwords
        if self._unused:
            encoder = self._unused.pop()
        else:
            encoder = WordEncoder(self._load_model(), self._layout, subwords.special)
        torch.manual_seed(settings.seed)
        network = Network(encoder, subwords, self.data.labels)
        network.crf.restart(normal=settings.crf_start == "normal")
        network.to(self.workers.device)
        self._trained_terms = self._trained_terms or plausible_terms(
            network, self.data.terms, self.word_style, settings.seed
        )
        if settings.head_start == "prototypes":
            # Copies with terms swapped in add those terms to each type's mean.
            swap, generator = self.swapper(sentences), random.Random(settings.seed)
            times = _COPIES_WITH_TERMS if self.data.terms else 0
            copies = [swap(item, generator) for item in [*sentences] * times]
            start_from_prototypes(network, [*sentences, *copies], [*demos] * (1 + times))
        if self._source_head:
            self._source_head.copy_into(network)
        if settings.constrain_crf:
            network.crf.constrain()
        schedule = Schedule.of(len(sentences), settings)
        return Trainer(self, network, schedule, stage)

    def swapper(self, sentences: Sequence[Sentence]) -> MentionSwapper:
        return MentionSwapper(
            sentences, self.settings.swap_mentions, self._trained_terms, self.word_style
        )

    def term_examples(self, sentences: Sequence[Sentence]) -> TermExamples:
        schedule = Schedule.of(len(sentences), self.settings)
        return TermExamples(sentences, self._trained_terms, self.word_style, schedule)

    def batches(self, sentences: Sequence[Sentence], demo_at: DemoAt) -> BatchAt:
        schedule, swap = Schedule.of(len(sentences), self.settings), self.swapper(sentences)
        terms = self.term_examples(sentences)

        def batch_at(step: int, generator: random.Random) -> list[Example]:
            swapped = {index: swap(sentences[index], generator) for index in schedule.batch(step)}
            batch = [*swapped.items(), *terms.at(step, generator)]
            return [Example(item, demo_at(step, index, item)) for index, item in batch]

        return batch_at

    def demo_after_swap(self, source: DemoSource, before: DemoIds, swapped: Sentence) -> DemoIds:
        """Raw text is retrieved anew, so that it speaks of the names that were swapped in."""
        if isinstance(source, PerInputSource) and source.strategy.draws_on_raw_text:
            return demo_ids(source, [swapped], self.vocabulary.subwords)[0]
        return before

    def predictor(self, network: Network, source: DemoSource) -> Predictor[Network]:
        return Predictor(network, source, self.word_style, self.data.terms)

    def retyper(self, sentences: Sequence[Sentence]) -> Retyper | None:
        if self._masked_lm is None:
            return None
        names = label_words(self.data.labels, self.settings)
        return Retyper.fitted(self._masked_lm, sentences, names)

    def fit(
        self, sentences: Sequence[Sentence], dev: Sequence[Sentence], source: DemoSource, stage: str
    ) -> Predictor:
        ids = demo_ids(source, sentences, self.vocabulary.subwords)
        return self.finish(self.trainer(sentences, ids, stage), sentences, ids, dev, source)

    def finish(
        self,
        trainer: Trainer,
        sentences: Sequence[Sentence],
        ids: Sequence[DemoIds],
        dev: Sequence[Sentence],
        source: DemoSource,
    ) -> Predictor:
        """Train to the end of the schedule. `ids` is what `source` gives each training sentence."""
        predictor = self.predictor(trainer.network, source)
        is_watched = dev and self.watches_dev
        dev_f1 = (lambda: predictor.score(dev, self.workers)["f1"]) if is_watched else None
        batches = self.batches(
            sentences, lambda _, at, new: self.demo_after_swap(source, ids[at], new)
        )
        trainer.run(batches, dev_f1=dev_f1)
        terms = self.term_examples(sentences).fullness
        favour_outside(trainer.network, sentences, ids, self.settings.outside_bias, terms)
        return predictor

    def _load_model(self) -> torch.nn.Module:
        torch.manual_seed(self.settings.seed)  # Any missing weights are drawn at random.
        settings = self.settings
        # A pretrained encoder's top layers are fitted to filling masks, but a source's to tagging.
        drop_layers = 0.0 if settings.source else settings.drop_layers
        return load_model(settings.source or settings.encoder, settings.dropout, drop_layers)
