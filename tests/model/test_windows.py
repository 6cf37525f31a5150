import random

import pytest

from demoner.model.pretrained import Vocabulary
from demoner.model.subwords import SpecialIds
from demoner.model.windows import Layout, demo_length, windows, word_rows
from tests.helpers import TINY

SPECIAL = SpecialIds(start=-1, separator=-2, unknown=-3, padding=-4)


@pytest.mark.parametrize("one_way", [True, False])
def test_windows_give_every_word_once_and_fit(one_way):
    generator, layout, demo = random.Random(0), Layout(one_way, True, 64, 16, 0), ((7,) * 30,)
    for _ in range(300):
        sizes = generator.choices([1, 1, 2, 3, 9, 80], k=generator.randint(1, 60))
        found = windows(
            [(n,) + (99,) * (size - 1) for n, size in enumerate(sizes)], demo, layout, SPECIAL
        )
        assert [item.ids[at] for item in found for at in item.outputs] == list(range(len(sizes)))
        assert all(len(item.ids) <= (16 if one_way else 64 - demo_length(demo)) for item in found)


def test_each_word_is_read_at_its_first_and_last_subwords():
    generator, layout = random.Random(0), Layout(True, True, 32, 8, 0, word_ends=True)
    for _ in range(200):
        sizes = generator.choices([1, 1, 2, 3, 9], k=generator.randint(1, 60))
        words = [tuple(range(10 * n, 10 * n + size)) for n, size in enumerate(sizes)]
        found = windows(words, (), layout, SPECIAL)
        outputs = [item.ids[at] for item in found for at in item.outputs]
        read = [(outputs[first], outputs[last]) for first, last in word_rows(found).T]
        assert read == [(word[0], word[-1]) for word in words]


def test_a_word_has_context_on_both_sides_of_a_window_edge():
    first, second, *_ = windows(
        [(n,) for n in range(99)], (), Layout(True, True, 32, 8, 0), SPECIAL
    )
    assert first.outputs[-1] < len(first.ids) - 2
    assert second.outputs[0] > 1


@pytest.mark.parametrize("name", [TINY, "roberta-base", "answerdotai/ModernBERT-base"])
def test_user_text_never_becomes_a_special_token_or_nothing(name):
    vocabulary = Vocabulary(name, one_way=True)
    reserved = set(vocabulary.tokenizer.all_special_ids) - {vocabulary.tokenizer.unk_token_id}
    for word in ["[SEP]", "[CLS]", "</s>", "<s>", "a[MASK]b", "\u200b", "\xad", " ", "\ud83d"]:
        ids = vocabulary.subwords.of_word(word)
        assert ids and not reserved & set(ids)


@pytest.mark.parametrize("name", [TINY, "roberta-base", "answerdotai/ModernBERT-base"])
def test_subwords_are_those_of_the_running_text(name):
    vocabulary = Vocabulary(name, one_way=True)
    words = ["Ada", "joined", "Zentrovo", "X-2", "."]
    expected = vocabulary.tokenizer(" " + " ".join(words), add_special_tokens=False)["input_ids"]
    assert list(vocabulary.subwords.of_words(words)) == expected
