"""The parts of the fast recipe, each on its own."""

import pytest
import torch
import transformers
from safetensors.torch import load_file

import demoner
from demoner.io.labelled import read_labelled
from demoner.model.pretrained import Vocabulary, load_model
from demoner.model.recasing import recased_ids
from demoner.settings import resolve
from demoner.store import folder
from demoner.training.head.factoring import factor_head, merge_head
from demoner.training.loop import Trainer
from demoner.training.optimiser import parameter_groups
from demoner.training.schedule import Schedule
from tests.helpers import EXAMPLE, TINY, sentence

TRAIN = EXAMPLE / "train.conll"
LEARNS = {"train": TRAIN, "encoder": TINY, "learning_rate": 1e-3, "head_learning_rate": 1e-2}


def trainable(model):
    return folder.load(model, torch.device("cpu"), with_transformers=True).predictor.network


@pytest.mark.parametrize("encoder", ["bert-base-cased", "roberta-base"])
@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("JAPAN WIN THE CUP", "Japan win the Cup"),
        ("In LONDON , NATO met the UN", "In London , NATO met the UN"),
        ("flights to norway", "flights to Norway"),
        ("an iPhone , 北京 and naloxone", "an iPhone , 北京 and naloxone"),
    ],
)
def test_words_are_read_in_the_case_that_the_vocabulary_knows(encoder, given, read):
    subwords = Vocabulary(encoder, one_way=True).subwords
    assert recased_ids(given.split(), subwords) == list(map(subwords.of_word, read.split()))


def test_a_word_is_scored_from_its_first_and_last_subwords(model):
    network, words = trainable(model), sentence("Ada antidisestablishment left")
    ids = network.word_ids(words)
    assert [len(word) > 2 for word in ids] == [False, True, False]
    plain = transformers.AutoModel.from_config(
        network.encoder.model.config, attn_implementation="eager"
    )
    plain.load_state_dict(network.encoder.model.state_dict(), strict=False)
    states = plain.eval()(torch.tensor([[101, *sum(ids, ()), 102]])).last_hidden_state[0]
    pooled = torch.stack([states[1], (states[2] + states[-3]) / 2, states[-2]])
    expected = network.head(pooled).detach().numpy()
    assert network.emissions([words], [()])[0] == pytest.approx(expected, abs=1e-4)


def test_the_top_layers_are_left_out_and_the_others_keep_their_weights():
    whole, cut = load_model(TINY).state_dict(), load_model(TINY, drop_layers=0.5).state_dict()
    assert {name for name in whole if "layer.1." not in name} == set(cut)
    assert all(torch.equal(whole[name], cut[name]) for name in cut)


def test_lower_layers_learn_more_slowly(model):
    network = trainable(model)
    groups = parameter_groups(network, resolve(learning_rate=0.4, layer_decay=0.5))
    rates = {id(item): group["peak"] for group in groups for item in group["params"]}
    model = network.encoder.model
    parts = [model.embeddings, *model.encoder.layer, network.crf]
    assert [{rates[id(item)] for item in part.parameters()} for part in parts] == (
        [{0.1}, {0.2}, {0.4}, {2e-4}]
    )


def test_a_factored_head_shares_its_changes_and_merges_to_a_plain_one(model):
    network = trainable(model)
    before, row = network.head.bias.detach().clone(), network.tags.index("S-PER")
    factor_head(network)
    network.head.bias[row].backward()
    torch.optim.SGD(network.head.parameters(), lr=1).step()
    merge_head(network)
    moved = {
        tag for tag, a, b in zip(network.tags, before, network.head.bias, strict=True) if a != b
    }
    assert moved == {tag for tag in network.tags if tag.startswith("S-") or tag.endswith("-PER")}
    assert set(network.head.state_dict()) == {"weight", "bias"}


def test_the_weights_are_the_mean_over_the_last_steps(monkeypatch):
    seen, train_step = [], Trainer._train_step

    def watched(trainer, batch_at):
        loss = train_step(trainer, batch_at)
        seen.append(trainer.network.head.weight.detach().clone())
        return loss

    monkeypatch.setattr(Trainer, "_train_step", watched)
    head = demoner.train(**LEARNS, epochs=3)._model.predictor.network.head
    assert torch.allclose(head.weight, (seen[8] + seen[11] + seen[14]) / 3, atol=1e-6)
    assert Schedule.of(25, resolve()).rate_factor(99) == 1
    assert Schedule.of(25, resolve(keep="best")).rate_factor(99) < 0.02


@pytest.mark.parametrize(("entity_free", "shift"), [(0, 0.3), (10, 0)])
def test_outside_is_favoured_only_if_nearly_every_sentence_has_an_entity(
    tmp_path, entity_free, shift
):
    data = [item for item in read_labelled(TRAIN) if item.spans] + [
        sentence("It rained")
    ] * entity_free
    biases = []
    for bias in (0, 0.3):
        output = tmp_path / str(bias)
        demoner.train(
            **LEARNS | {"train": data}, epochs=4, device="cpu", outside_bias=bias, output=output
        )
        biases.append(load_file(output / "head.safetensors")["head.bias"])
    assert (biases[1] - biases[0]).tolist() == pytest.approx([shift] + [0] * 16, abs=0.01)
