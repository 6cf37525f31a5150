"""A new head, piece of evidence or part of the manifest needs no change anywhere else."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from demoner import DemonerError, Tagger
from demoner.demonstrations.templates import TEMPLATES
from demoner.evidence import EVIDENCE
from demoner.evidence.base import Evidence
from demoner.model.demo_source import Renderer, demo_ids, demo_source_for
from demoner.model.heads import HEADS
from demoner.model.heads.base import Head
from demoner.model.network import Network
from demoner.settings import resolve
from demoner.store import manifest
from demoner.store.manifest import Manifest, read_manifest
from tests.helpers import FIXTURES, sentence

STORED = FIXTURES / "models" / "v3-cuts"
TEXT = "Ada King left New York. Bo's home is Paris."


class ScaledHead(Head):
    """A linear layer whose scores share one learnt scale."""

    def __init__(self, hidden_size, tag_count):
        super().__init__()
        self.layer = torch.nn.Linear(hidden_size, tag_count)
        self.scale = torch.nn.Parameter(torch.tensor(2.0))

    def forward(self, states):
        return self.scale * self.layer(states)

    def export(self, op, states):
        weight, bias = self.layer.weight.detach().numpy(), self.layer.bias.detach().numpy()
        return op("Mul", op("Gemm", states, weight.T, bias), self.scale.detach().numpy())

    @torch.no_grad()
    def start_from(self, weight, bias):
        self.layer.weight.copy_(weight / self.scale)
        self.layer.bias.copy_(bias / self.scale)

    @torch.no_grad()
    def favour(self, tag, bonus):
        self.layer.bias[tag] += bonus / self.scale


class StopWords(Evidence):
    """Words that are never part of an entity."""

    files = ("stop_words.json",)
    user_text = "stop words"

    def __init__(self, words):
        self.words = words

    def weigh(self, batch, scores):
        changed = [own.copy() for own in scores]
        for sentence_, own in zip(batch.sentences, changed, strict=True):
            own[[word in self.words for word in sentence_.words], batch.tags.index("O")] += 100
        return changed

    def save(self, folder):
        (folder / "stop_words.json").write_text(json.dumps(self.words), "utf-8")

    @classmethod
    def load(cls, folder, device):
        return cls(json.loads((folder / "stop_words.json").read_text("utf-8")))


def found(tagger, **options):
    return [entity.text for entity in tagger.predict([TEXT], **options)[0]]


def emissions(tagger):
    predictor, words = tagger._model.predictor, [sentence("Ada King left Oslo")]
    demos = demo_ids(predictor.demo_source, words, predictor.network.subwords)
    return predictor.network.emissions(words, demos)[0]


@pytest.mark.parametrize("name", [*HEADS, "scaled"])
def test_a_head_starts_from_a_scorer_and_is_saved_and_exported(name, cli, monkeypatch):
    monkeypatch.setitem(HEADS, "scaled", ScaledHead)
    tagger = Tagger.from_pretrained(STORED, device="cpu")
    expected, predictor = emissions(tagger), tagger._model.predictor
    old = predictor.network
    network = Network(old.encoder, old.subwords, old.labels, head=name)
    network.head.start_from(old.head.weight, old.head.bias)
    network.head.favour(1, 3.0)
    expected[:, 1] += 3
    tagger._model.predictor = replace(predictor, network=network)
    tagger.save_pretrained("model")
    assert cli("export", "--model", "model", "--output", "export").code == 0
    for folder in ("model", "export"):
        np.testing.assert_allclose(emissions(Tagger.from_pretrained(folder)), expected, atol=1e-4)


def test_new_evidence_is_weighed_saved_exported_and_declared(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(EVIDENCE, "stop_words", StopWords)
    tagger = Tagger.from_pretrained(STORED)
    assert "Bo" in found(tagger)
    tagger._model.predictor = tagger._model.predictor.with_evidence(StopWords(["Bo"]))
    tagger.save_pretrained("model")
    assert cli("export", "--model", "model", "--output", "export").code == 0
    for folder in ("model", "export"):
        loaded = Tagger.from_pretrained(folder)
        assert "Bo" not in found(loaded) and "Paris" in found(loaded, terms={"Paris": "LOC"})
        assert "also holds stop words" in (tmp_path / folder / "README.md").read_text()
        with pytest.raises(DemonerError, match="stop words.*allow_text"):
            loaded.push_to_hub("me/model")
    monkeypatch.delitem(EVIDENCE, "stop_words")
    with pytest.raises(DemonerError, match="'stop_words'; upgrade"):
        Tagger.from_pretrained("model")


def test_evidence_is_told_which_sentences_are_of_one_text(monkeypatch):
    seen = []

    class Watcher(Evidence):
        def weigh(self, batch, scores):
            seen.extend(batch.texts)
            return scores

    monkeypatch.setitem(EVIDENCE, "watcher", Watcher)
    tagger = Tagger.from_pretrained(STORED)
    tagger._model.predictor = tagger._model.predictor.with_evidence(Watcher())
    tagger.predict(["Ada left. She came home.", "Bo slept."])
    assert seen == [0, 0, 1]


def test_a_new_part_of_the_manifest_is_stored_and_older_folders_get_its_default(
    tmp_path, monkeypatch
):
    class WithLicence(Manifest):
        licence: str = "unknown"

    monkeypatch.setattr(manifest, "Manifest", WithLicence)
    old = read_manifest(STORED)
    assert old.licence == "unknown"
    manifest.write_manifest(old.model_copy(update={"licence": "MIT"}), tmp_path)
    assert read_manifest(tmp_path).licence == "MIT"


@pytest.mark.parametrize("strategy", ["none", "popular", "noise", "random"])
def test_the_types_names_open_a_demonstration_and_are_stored(strategy, tmp_path):
    tagger = Tagger.from_pretrained(STORED)
    predictor, pool = tagger._model.predictor, [sentence("[Ada|PER] left [Oslo|LOC]")]
    network, names = predictor.network, {"PER": "a person", "LOC": "place"}
    render = Renderer(TEMPLATES["context"], names, False, network.subwords, network.layout, True)
    source = demo_source_for(resolve(strategy=strategy), pool, render)
    tagger._model.predictor = replace(predictor, demo_source=source)
    tagger._model.settings["strategy"] = strategy
    tagger.save_pretrained(tmp_path / "model")
    inputs = [sentence("Bo left")]
    (parts,) = Tagger.from_pretrained(tmp_path / "model")._model.predictor.demo_source(inputs)
    assert parts[:2] == (("a", "person"), ("place",)) and [parts] == source(inputs)
    assert (len(parts) == 2) == (strategy == "none")
    holds_text = "demonstrations" in read_manifest(tmp_path / "model").user_text
    assert holds_text == (strategy in ("popular", "random"))


def test_the_card_of_a_tagger_that_was_not_trained(tmp_path):
    tagger = Tagger.from_pretrained(STORED)
    tagger._model.settings.update(epochs=0, base="auto")
    tagger.save_pretrained(tmp_path / "model")
    card = (tmp_path / "model" / "README.md").read_text()
    assert "with no training" in card and "with a base tagger" in card and "Recipe" not in card
