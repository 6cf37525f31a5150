import pytest

from demoner import DemonerError
from demoner.corpus.sampling import covering_sample, fixed_sample, hold_out, passes_paper_filter
from demoner.corpus.sentence import labels_of
from tests.helpers import sentence

RARE = [sentence("[a b c|A] x [d|B]"), sentence("[a|A] x [d e|B]")]
CORPUS = [sentence(f"[w{number}|A] x") for number in range(30)] + RARE


def test_a_sample_covers_every_tag_and_follows_its_seed():
    samples = [covering_sample(CORPUS, 5, seed) for seed in range(5)]
    assert all(len(set(sample)) == 5 and set(RARE) <= set(sample) for sample in samples)
    assert samples[0] == covering_sample(CORPUS, 5, 0) != samples[1]


def test_the_smallest_cover_is_found_and_a_smaller_one_refused():
    corpus = [sentence(f"[w|{label}] x") for label in "ABCDEF" * 5]
    corpus += [sentence("[a|A] [b|B] [c|C] x"), sentence("[d|D] [e|E] [f|F] x")]
    assert all(covering_sample(corpus, 2, seed) == corpus[-2:] for seed in range(5))
    with pytest.raises(DemonerError, match="at least 2"):
        covering_sample(corpus, 1, 0)


def test_holding_out_leaves_every_type_in_training():
    for seed in range(20):
        held = hold_out(CORPUS, 31, seed)
        rest = [item for index, item in enumerate(CORPUS) if index not in held]
        assert len(held) >= 30 and set(labels_of(rest)) == {"A", "B"}


def test_the_papers_filter():
    texts = ["no entity", "[Ada|PER]", "[Ada King|PER]", "[Ada|PER] left"]
    assert [passes_paper_filter(sentence(text)) for text in texts] == [False, False, True, True]


def test_the_fixed_sample_never_changes():
    assert fixed_sample(range(100), 4) == [5, 49, 53, 97]
