"""The fast paths against the plain encoder, for each family, with its real tokenizer."""

import numpy as np
import pytest
import torch

from demoner.io.labelled import read_labelled
from demoner.model.network import Network
from demoner.model.pretrained import Vocabulary, fit_encoder, load_model
from demoner.model.windows import with_separators
from tests.helpers import EXAMPLE, TINY, sentence
from tests.model.families import FAMILIES

SENTENCES = [*read_labelled(EXAMPLE / "dev.conll"), sentence("word after word " * 200)]


def network_of(name, one_way=True):
    vocabulary = Vocabulary(name, one_way=one_way)
    return Network(fit_encoder(load_model(name), vocabulary), vocabulary.subwords, ["A"]).eval()


def demo_of(network, *parts):
    return tuple(network.subwords.of_words(part.split()) for part in parts)


@pytest.mark.parametrize("family", FAMILIES)
@torch.no_grad()
def test_packed_cached_and_one_at_a_time_agree(family, folder_of):
    network = network_of(folder_of(family))
    assert network.encoder.layout.packed == (family != "deberta-v2")
    demo = demo_of(network, "Ada is person .", "Acme is organization .")
    cached = network.emissions(SENTENCES, [demo] * len(SENTENCES))
    windows = [window for item in SENTENCES for window in network.windows(item, demo)]
    packed = network.head(network.encoder(windows)).numpy()
    alone = np.concatenate([network.head(network.encoder([item])).numpy() for item in windows])
    assert [len(scores) for scores in cached] == [len(item.words) for item in SENTENCES]
    np.testing.assert_allclose(np.concatenate(cached), packed, atol=1e-4)
    np.testing.assert_allclose(alone, packed, atol=1e-4)


@pytest.mark.parametrize("family", ["bert", "roberta"])
@torch.no_grad()
def test_one_way_attention_equals_the_plain_encoder_under_a_mask(family, folder_of):
    network, plain = network_of(folder_of(family)), load_model(folder_of(family))
    special, layout = network.subwords.special, network.encoder.layout
    (window,) = network.windows(SENTENCES[0], demo_of(network, "Ada is person .", "Bo is person ."))
    shown = (special.start, *with_separators(window.demo, special))
    size = len(window.ids)
    positions = [*range(size), *range(layout.input_length, layout.input_length + len(shown))]
    mask = torch.zeros(1, 1, len(positions), len(positions))
    mask[..., size:, :size] = -1e9
    expected = plain(
        input_ids=torch.tensor([window.ids + shown]),
        position_ids=torch.tensor([positions]) + (2 if family == "roberta" else 0),
        attention_mask=mask,
    ).last_hidden_state[0, list(window.outputs)]
    torch.testing.assert_close(network.encoder([window]), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("family", FAMILIES)
@torch.no_grad()
def test_full_attention_equals_the_plain_encoder(family, folder_of):
    network, plain = network_of(folder_of(family), one_way=False), load_model(folder_of(family))
    demo = demo_of(network, "Ada joined Acme . Ada is PER .", "Acme is ORG .")
    windows = [window for item in SENTENCES[-4:] for window in network.windows(item, demo)]
    rows = [item.ids + with_separators(demo, network.subwords.special) for item in windows]
    expected = [
        plain(torch.tensor([row])).last_hidden_state[0, list(item.outputs)]
        for row, item in zip(rows, windows, strict=True)
    ]
    torch.testing.assert_close(network.encoder(windows), torch.cat(expected), atol=1e-4, rtol=0)


@pytest.mark.parametrize("one_way", [True, False])
def test_changing_the_demonstration_changes_the_emissions(one_way):
    network = network_of(TINY, one_way)
    demos = [demo_of(network, "Ada is person ."), demo_of(network, "Oslo is location ."), ()]
    alone = [network.emissions(SENTENCES[:1], [demo])[0] for demo in demos]
    assert all(abs(alone[0] - other).max() > 1e-3 for other in alone[1:])
    np.testing.assert_allclose(network.emissions(SENTENCES[:1] * 3, demos), alone, atol=1e-4)


def test_a_demonstration_past_the_budget_is_read_to_its_end():
    network = network_of(TINY)
    parts = [f"name {number} is kind {number} ." for number in range(120)]
    first, second = (
        network.emissions(SENTENCES[:1], [demo_of(network, *parts, last)])[0]
        for last in ("Ada is person .", "Oslo is location .")
    )
    assert abs(first - second).max() > 1e-5


@pytest.mark.parametrize(
    ("family", "one_way"), [("bert", True), ("bert", False), ("deberta-v2", True)]
)
def test_a_demonstrations_states_come_with_the_windows(family, one_way, folder_of):
    network = network_of(folder_of(family), one_way)
    encoder = network.encoder
    # Under one-way attention these take two blocks, which see nothing of each other.
    parts = ["word " * 380, "Acme is organization ."] if encoder.layout.one_way else ["Ada is one"]
    demo = demo_of(network, *parts)
    windows = [network.windows(item, demo)[0] for item in SENTENCES[:2]]
    states, demo_states = encoder.with_demo(windows)
    torch.testing.assert_close(states, encoder(windows))
    assert len(demo_states) == len(with_separators(demo, encoder.special))
    assert demo_states.requires_grad
    _, last_part = encoder.with_demo(network.windows(SENTENCES[2], demo[-1:]))
    torch.testing.assert_close(demo_states[-len(last_part) :], last_part, atol=1e-4, rtol=0)
    assert len(encoder.with_demo(network.windows(SENTENCES[0], ()))[1]) == 0
