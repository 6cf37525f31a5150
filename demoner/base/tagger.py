"""A tagger made from a base, with no training."""

from demoner.base.calibration import FROM_DEMONSTRATIONS, FROM_NAMES
from demoner.base.description import base_folder
from demoner.base.fitting import fit_head
from demoner.base.folder import read_base
from demoner.base.types import TypesToFind
from demoner.model.demo_source import FixedSource
from demoner.model.network import Network
from demoner.model.pretrained import Vocabulary, fit_encoder, load_model, warn_of_poor_fit
from demoner.runtime.workers import Workers, use_threads
from demoner.settings import resolve
from demoner.settings.taggers import TaggerSettings
from demoner.store.folder import TorchModel
from demoner.tagging.prediction import Predictor


def base_tagger(settings: TaggerSettings, types: TypesToFind) -> TorchModel:
    """It is like a trained tagger in every way, and needs the base no longer."""
    device = Workers(settings.device).device
    use_threads(settings.threads)
    base = read_base(base_folder(settings.base))
    name = base.description.encoder
    joins_pieces = bool(types.word_style.inner_cuts)
    vocabulary = Vocabulary(
        name, one_way=True, word_ends=True, recase=True, joins_pieces=joins_pieces
    )
    warn_of_poor_fit(vocabulary, types.examples)
    model = load_model(name, drop_layers=base.description.drop_layers)
    base.merge_into(model, name)
    network = Network(fit_encoder(model, vocabulary), vocabulary.subwords, types.labels).to(device)

    names = tuple(tuple(words.split()) for words in types.names.values())
    fit_head(network, base.head, names, types.examples)
    calibration = FROM_DEMONSTRATIONS if types.examples else FROM_NAMES
    demo_source = FixedSource(names, holds_text=False)
    predictor = Predictor(network, demo_source, types.word_style, calibration=calibration)

    # Its folder describes it as the training that would give the same tagger.
    training = resolve(
        base=settings.base,
        encoder=name,
        drop_layers=base.description.drop_layers,
        label_words=settings.label_words,
        strategy="none",
        epochs=0,
    )
    reports = {"metrics": {"dev": None, "test": None}}
    return TorchModel(predictor, vocabulary.tokenizer, training.stored(), reports)
