import json
import random
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demoner import Sentence
from demoner.io.labelled import read_labelled
from demoner.io.writers import (
    as_conll,
    as_csv,
    as_doccano,
    as_label_studio,
    as_record,
)
from demoner.runtime.escaping import json_line
from demoner.settings import ReadSettings
from demoner.text.schemes import Scheme
from tests.helpers import random_spans

WORDS = [
    "Ada",
    "O",
    "#",
    "#tag",
    '"',
    ",",
    "a b",
    "林",
    "\u3000",
    "\u200b",
    "007",
    "😀",
    "é",
    "[SEP]",
]


def corpus(seed, words=WORDS):
    generator = random.Random(seed)
    found = []
    for _ in range(12):
        chosen = generator.choices(words, k=generator.randint(1, 9))
        found.append(
            Sentence.from_words(chosen, random_spans(generator, len(chosen), ["A", "b-c d"]))
        )
    return found


@pytest.mark.parametrize("scheme", get_args(Scheme))
def test_conll_round_trip(scheme, write):
    for seed in range(20):
        sentences = corpus(seed)
        assert read_labelled(write("".join(as_conll(s, scheme) for s in sentences))) == sentences


def test_json_lines_round_trip(write):
    for seed in range(20):
        sentences = corpus(seed)
        assert (
            read_labelled(write("\n".join(json_line(as_record(s)) for s in sentences))) == sentences
        )


def test_annotation_tool_round_trips():
    for seed in range(10):
        sentences = corpus(seed, [word for word in WORDS if word.strip()])
        tasks = [as_label_studio(item, item.entities) for item in sentences]
        accepted = [{"data": task["data"], "annotations": task["predictions"]} for task in tasks]
        for records in (accepted, [as_doccano(item, item.entities) for item in sentences]):
            assert [r.entities for r in read_labelled(records)] == [s.entities for s in sentences]


@given(st.text(st.characters(exclude_categories=()), min_size=1), st.data())
def test_offsets_hold_on_any_unicode(text, data):
    text = f"x {text}"
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    (record,) = read_labelled(
        [{"text": text, "label": [[start, end, "A"]]}], ReadSettings(offsets="characters")
    )
    assert [entity.text for entity in record.entities] == [text[start:end].strip()] * bool(
        text[start:end].strip()
    )
    line = json_line(as_record(record))
    assert len(line.encode().decode().splitlines()) == 1
    assert json.loads(line).keys() == {"text", "entities"}


def test_csv_holds_no_formula():
    assert as_csv([["=1+1", " @x", "a\x1b", -1]]) == "'=1+1,' @x,a\\x1b,-1\n"
