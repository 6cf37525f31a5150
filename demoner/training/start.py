"""How a fresh tagger starts: its encoder, its demonstrations, and its head's and CRF's weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from demoner.demonstrations.label_words import label_words
from demoner.demonstrations.templates import template_named
from demoner.errors import DemonerError
from demoner.model.demo_source import DemoSource, Renderer, demo_source_for
from demoner.model.encoder import WordEncoder
from demoner.model.network import Network
from demoner.model.pretrained import Vocabulary, fit_encoder, load_model, warn_of_poor_fit
from demoner.model.windows import Layout
from demoner.settings import Settings
from demoner.store.contents import check_files
from demoner.store.files import is_model_folder
from demoner.store.manifest import read_manifest
from demoner.tagging.prediction import Predictor
from demoner.text.words import WordStyle
from demoner.training.data import TrainingData
from demoner.training.head.prototypes import start_from_prototypes
from demoner.training.source import Source

# A tagger that torch runs, and that can therefore be trained.
Tagger = Predictor[Network]


class Start:
    """From a pretrained encoder, or a source's, with a new head and CRF.

    Another kind of start overrides `pretrained_model` or `set_first_weights`.
    """

    def __init__(self, settings: Settings, data: TrainingData, device: torch.device) -> None:
        self.settings = settings
        self.labels = data.labels
        self.device = device
        self.vocabulary = vocabulary_for(settings, data.word_style)
        self.base = settings.base if settings.uses_base else "none"
        if settings.source:
            # A source that came from a base also expects the types' names first.
            self.base = Source(settings.source).base
        warn_of_poor_fit(self.vocabulary, data.trained_on)
        # The layout is found by trying an encoder, which the first network then uses.
        encoder = fit_encoder(self._seeded_model(), self.vocabulary)
        self._spare_encoder: WordEncoder | None = encoder
        self.layout = encoder.layout
        self.render = self.renderer()

    def pretrained_model(self) -> torch.nn.Module:
        """A new copy of the encoder's Hugging Face model."""
        settings = self.settings
        if settings.source:
            # A source keeps its top layers: they are fitted to tagging, not to filling masks.
            return load_model(settings.source, settings.dropout)
        return load_model(settings.encoder, settings.dropout, settings.drop_layers)

    def renderer(self) -> Renderer:
        """What turns every demonstration into words, those that a search tries included."""
        render = renderer_for(self.settings, self.labels, self.vocabulary, self.layout)
        return replace(render, names_first=self.base != "none")

    def set_first_weights(self, network: Network, data: TrainingData, demos: DemoSource) -> None:
        """Set the head and the CRF, which are as `network()` left them."""
        if self.settings.head_start == "prototypes":
            start_from_prototypes(network, data, demos, self.settings)

    def network(self) -> Network:
        """A new network, whose head is random."""
        subwords = self.vocabulary.subwords
        encoder, self._spare_encoder = self._spare_encoder, None
        if encoder is None:
            encoder = WordEncoder(self._seeded_model(), self.layout, subwords.special)
        torch.manual_seed(self.settings.seed)
        network = Network(encoder, subwords, self.labels)
        network.crf.restart(normal=self.settings.crf_start == "normal")
        return network.to(self.device)

    def tagger(self, data: TrainingData, demos: DemoSource | None = None) -> Tagger:
        """A new tagger, ready for its first step. Without `demos`, the strategy chooses them."""
        if demos is None:
            demos = demo_source_for(self.settings, data.pool(self.settings), self.render)
        network = self.network()
        self.set_first_weights(network, data, demos)
        if self.settings.constrain_crf:
            network.crf.constrain()
        return Predictor(network, demos, data.word_style).with_term_lists(data.terms)

    def _seeded_model(self) -> torch.nn.Module:
        torch.manual_seed(self.settings.seed)  # Any missing weights are drawn at random.
        return self.pretrained_model()


def vocabulary_for(settings: Settings, style: WordStyle) -> Vocabulary:
    name = settings.source or settings.encoder
    if is_model_folder(name):
        _check_trainable(Path(name))
    return Vocabulary(
        name,
        one_way=settings.attention == "one-way",
        word_ends=settings.word_state == "ends",
        recase=settings.recase,
        joins_pieces=bool(style.inner_cuts),
    )


def _check_trainable(folder: Path) -> None:
    manifest = read_manifest(folder)
    if manifest.export:
        raise DemonerError(
            f"{folder} is an exported model, which can tag but not be trained; "
            "give the folder that it was exported from"
        )
    check_files(folder, manifest)


def renderer_for(
    settings: Settings, labels: Sequence[str], vocabulary: Vocabulary, layout: Layout
) -> Renderer:
    template = template_named(settings.template)
    words = label_words(labels, settings)
    whole_labels = settings.label_tokens == "vocabulary"
    return Renderer(template, words, whole_labels, vocabulary.subwords, layout)
