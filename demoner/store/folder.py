"""The model folder: safetensors and JSON, and never code or a pickle."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from demoner.demonstrations.strategies import STRATEGIES, strategy_named
from demoner.demonstrations.templates import TEMPLATES, template_named
from demoner.errors import DemonerError, first_line
from demoner.evidence import retyping
from demoner.model.demo_source import DemoSource, PerInputSource, Renderer
from demoner.model.encoder import WordEncoder
from demoner.model.network import Network
from demoner.model.saved_bert import SavedBert, SavedTokenizer, is_plain_bert
from demoner.model.subwords import Subwords
from demoner.model.windows import Layout
from demoner.runtime.devices import describe_device
from demoner.settings import Settings
from demoner.store.contents import check_contents
from demoner.store.location import DESCRIPTION_FILE, read_description
from demoner.store.model import (
    LoadedModel,
    fixed_source,
    read_reports,
    stored_calibration,
    stored_terms,
    write_description,
)
from demoner.tagging.prediction import Predictor
from demoner.text.sentence import Sentence, Span
from demoner.text.words import WordStyle

HEAD_FILE = "head.safetensors"


@dataclass
class TorchModel(LoadedModel):
    predictor: Predictor[Network]
    tokenizer: Any
    settings: dict[str, Any]
    reports: dict[str, Any] = field(default_factory=dict)

    def describe_device(self) -> str:
        return f"{describe_device(self.predictor.network.encoder.device)} in fp32"

    def write(self, folder: Path) -> None:
        from demoner.runtime.hub import quiet_transformers

        network, source = self.predictor.network, self.predictor.demo_source
        with quiet_transformers():
            network.encoder.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            if isinstance(source, PerInputSource):
                source.strategy.save(source.choose, folder)
            if self.predictor.retyper:
                self.predictor.retyper.save(folder / retyping.FOLDER)
        own = {
            name: item.cpu().contiguous()
            for name, item in network.state_dict().items()
            if not name.startswith("encoder.")
        }
        save_file(own, folder / HEAD_FILE)
        write_description(self, folder)
        for weights in folder.rglob("*.safetensors"):  # safetensors makes its files private.
            shutil.copymode(folder / DESCRIPTION_FILE, weights)


def load(
    path: Path,
    device: torch.device,
    strategy: Any = None,
    template: Any = None,
    *,
    with_transformers: bool = False,
) -> TorchModel:
    """`strategy` and `template` are the user's own functions, if the model was trained with any.

    `with_transformers` gives that library's own model and tokenizer, even where tagging needs none.
    """
    description = read_description(path)
    check_contents(path, description)
    try:
        layout = Layout(**description["layout"])
        word_style = WordStyle.from_json(description["word_style"])
        if layout.packed and not with_transformers and is_plain_bert(path):
            tokenizer = SavedTokenizer(path)
            model, subwords = SavedBert(path, device), tokenizer.subwords
        else:
            model, tokenizer, subwords = _from_transformers(path, layout)
        encoder = WordEncoder(model, layout, subwords.special)
        network = Network(encoder, subwords, description["labels"])
        head = load_file(path / HEAD_FILE)
        for name, part in (("head.", network.head), ("crf.", network.crf)):
            part.load_state_dict({key: head[name + key] for key in part.state_dict()})
        demos = _restore(description, network.to(device).eval(), path, strategy, template)
        settings, calibration = description["settings"], stored_calibration(description)
        retyper = _retyper(path / retyping.FOLDER, device) if settings.get("retype") else None
    except (KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise DemonerError(f"{path}: the model folder is damaged ({first_line(error)})") from None
    terms = stored_terms(path, description)
    predictor = Predictor(network, demos, word_style, terms, calibration, retyper)
    return TorchModel(predictor, tokenizer, settings, read_reports(path))


def _from_transformers(path: Path, layout: Layout) -> tuple[Any, Any, Subwords]:
    from demoner.model.pretrained import Vocabulary, load_model

    vocabulary = Vocabulary(str(path), one_way=layout.one_way)
    return load_model(str(path)), vocabulary.tokenizer, vocabulary.subwords


def _retyper(folder: Path, device: torch.device) -> retyping.Retyper:
    from demoner.model.masked_lm import MaskedLM

    return retyping.Retyper.load(MaskedLM(str(folder), device), folder)


def _restore(
    description: dict[str, Any], network: Network, path: Path, strategy: Any, template: Any
) -> DemoSource:
    stored, settings = description["demonstrations"], description["settings"]
    if "parts" in stored:
        return fixed_source(stored["parts"])
    strategy = _own_or_built_in("strategy", settings["strategy"], strategy, STRATEGIES, path)
    template = _own_or_built_in("template", settings["template"], template, TEMPLATES, path)
    strategy, template = strategy_named(strategy), template_named(template)
    pool = [
        Sentence(
            item["text"],
            tuple((start, end) for start, end in item["words"]),
            tuple(Span(**span) for span in item["spans"]),
        )
        for item in stored["pool"]
    ]
    pool += [Sentence.from_words(words.split()) for words in stored.get("raw", ())]
    words, whole_labels = stored["label_words"], settings["label_tokens"] == "vocabulary"
    render = Renderer(template, words, whole_labels, network.subwords, network.layout)
    choosing = Settings.model_construct(**settings | {"device": str(network.encoder.device)})
    return PerInputSource(strategy, strategy.restore(pool, choosing, path), pool, render)


def _own_or_built_in(kind: str, stored: str, given: Any, built_in: Any, path: Path) -> Any:
    """We never import a function just because a folder names it, since that would run its code."""
    if stored in built_in:
        return stored
    if given is None:
        raise DemonerError(
            f"{path} was trained with its own {kind}, {stored}; a model folder holds no code, "
            f"so pass it again (--{kind} MODULE:FUNCTION, or {kind}= in Python)"
        )
    return given
