import random
import unicodedata

import pytest

import demoner
from demoner.icl.alignment import align
from demoner.icl.answers import AnswerReader
from tests.helpers import EXAMPLE, FIXTURES, json_lines, sentence

READER = AnswerReader({"PER": "person", "ORG": "ORG"})
BOTH = [("Ada O'Neil", "PER"), ("Acme, Inc.", "ORG")]


def read(answer):
    pairs = READER.pairs(answer, "Ada O'Neil joined Acme, Inc.")
    return pairs and [(mention, READER.label(name)) for mention, name in pairs]


@pytest.mark.parametrize(
    "answer",
    [
        '[["Ada O\'Neil", "PER"], ["Acme, Inc.", "ORG"]]',
        "[('Ada O'Neil', 'PER'), ('Acme, Inc.', 'ORG')]",
        "[('per', 'Ada O\\'Neil'), (\"Org\", \"Acme, Inc.\"),]",
        "[(“Ada O'Neil”, “Person”), (‘Acme, Inc.’, ‘ORG’)]",
        'Yes (all)!\n```json\n[["Ada O\'Neil", "PER"],\n ["Acme, Inc.", "ORG"]]\n```\nDone [1].',
        '[{"text": "Ada O\'Neil", "type": "PER"}, {"label": "ORG", "entity": "Acme, Inc."}]',
        "[{'mention': 'Ada O'Neil', 'type': 'PER'}, {'mention': 'Acme, Inc.', 'type': 'ORG'}]",
        '{"entities": [["Ada O\'Neil", "PER"], ["Acme, Inc.", "ORG"]]}',
        '{"PER": ["Ada O\'Neil"], "ORG": "Acme, Inc."}',
        '{"Ada O\'Neil": "PER", "Acme, Inc.": "ORG"}',
        '[["Ada O\'Neil", "PER"], ["Acme, Inc.", "ORG"], ["Osl',
        "[(Ada O'Neil, PER), (ORG, Acme, Inc.)]",
        '[["Ada O\'Neil", "PER", 0.9], ["ORG", "Acme, Inc.", "high"]]',
        '[["Ada O\'Neil", 0, 10, "PER"], ["Acme, Inc.", "ORG", [12, 22]]]',
        '["Ada O\'Neil", "PER", "Acme, Inc.", "ORG"]',
        '("Ada O\'Neil", "PER")\n("Acme, Inc.", "ORG")',
        '{"text": "Ada O\'Neil", "type": "PER"}\n{"text": "Acme, Inc.", "type": "ORG"}',
        'People: [["Ada O\'Neil", "PER"]] and then firms: [["Acme, Inc.", "ORG"]]. That\'s all.',
        '[（"Ada O\'Neil"，"PER"），（"Acme, Inc."，"ORG"）]',
        '[["Ada O\'Neil", "PER"] ["Acme, Inc.", "ORG"],]',
        "Ada O'Neil - PER - high\nAcme, Inc. (ORG, low)",
        '1. Ada O\'Neil: PER\n2. "Acme, Inc." (ORG)',
        '<think>[["x", "PER"]]</think>[["Ada O\'Neil", "PER"], ["Acme, Inc.", "ORG"]]',
        '[["Ada O\'Neil", "PER"], ["Acme, Inc.", "ORG"]]\n\n'
        'Sentence: Bo.\nEntities: [["Bo", "PER"]]',
    ],
)
def test_answers_in_any_form(answer):
    assert read(answer) == BOTH


@pytest.mark.parametrize(
    "answer", ["[]", "```\n[ ]\n```", "Entities: []", "None.", '{"entities": []}']
)
def test_no_entities(answer):
    assert read(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "I cannot help.",
        '[["Ad',
        '["a", "b", "c"]',
        "[1, 2]",
        "<think>[]",
        "__import__('os')",
        "[" * 3000,
    ],
    ids=lambda answer: answer[:20],
)
def test_an_unreadable_answer_is_not_an_empty_one(answer):
    assert read(answer) is None


def test_an_unknown_type_is_kept_for_counting():
    assert READER.pairs('[["Oslo", "CITY"]]', "") == [("Oslo", "CITY")]


def test_random_answers_never_raise():
    generator = random.Random(0)
    pieces = [*"[](){}\"',: \n\\", "PER", "Ada", "null", "1", '"type"', '"text"', '"entities"']
    for _ in range(3000):
        pairs = READER.pairs("".join(generator.choices(pieces, k=generator.randint(0, 25))), "")
        assert all(isinstance(item, str) for pair in pairs or () for item in pair)


@pytest.mark.parametrize(
    ("marked", "pairs"),
    [
        ("[Ann|PER] met Anna and [Ann|PER]", [("Ann", "PER")]),
        ("[Ford|PER] founded [Ford|ORG]", [("Ford", "PER"), ("Ford", "ORG")]),
        ("[York|LOC] and [New York|ORG]", [("York", "LOC"), ("New York", "ORG")]),
        ("[Acme , Inc .|ORG] and [dr . no|PER]", [("Acme, Inc.", "ORG"), ("Dr. No", "PER")]),
        ("[林 知 遥|PER] 住 在 [云 栖|LOC]", [("云栖", "LOC"), ("林知遥", "PER")]),
    ],
)
def test_mentions_are_aligned_on_whole_words(marked, pairs):
    gold = sentence(marked)
    assert tuple(align(gold, pairs).spans) == gold.spans


def test_what_cannot_be_placed_is_told():
    found = align(sentence("New York"), [("New York", "A"), ("York", "A"), ("ork", "A"), ("", "A")])
    assert (found.overlapping, found.absent) == (["York"], ["ork", ""])


CASES = json_lines((FIXTURES / "inputs" / "llm_answers.jsonl").read_text("utf-8"))
TEXT = "Ada Brill and Tom Reeve left Ostrel."
ALL = [["Ada Brill", "PER"], ["Tom Reeve", "PER"], ["Ostrel", "LOC"]]
CASES += [
    {"name": answer[:20], "text": TEXT, "answer": answer, "expected": ALL}
    for answer in (
        "**PER**: Ada Brill, Tom Reeve\n**LOC**: Ostrel\n**ORG**: None",
        "### PER\n1. Ada Brill\n2. Tom Reeve\n\n### ORG\n- none\n### LOC\n* Ostrel",
        "#|Type|Name\n-|-|-\n| 1 | PER | Ada Brill |\n| 2 | PER | Tom Reeve |\n3|LOC|Ostrel",
        '[["Ada","B-PER"],["Brill","I-PER"],["Tom","B-PER"],["Reeve","I-PER"],["Ostrel","B-LOC"]]',
        '[["Ada","PER"],["Brill","PER"],["Tom","PER"],["Reeve","PER"],["Ostrel","LOC"],[".","O"]]',
        '[["Ada","I-PER"],["Brill","I-PER"],["Tom","I-PER"],["Reeve","I-PER"],["Ostrel","I-LOC"]]',
        "PER: ['Ada Brill', 'Tom Reeve']\nLOC: [Ostrel]",
        '{"entities": [["Ada Brill", "PER"], ["Tom Reeve", "PER"], ["Ostrel", "LOC"], ["a", "L',
    )
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_ordinary_answers_lose_no_entity(server, case):
    server.answer = lambda body: case["answer"]
    tagger = demoner.LLMTagger(train=EXAMPLE / "train.conll", llm="m", base_url=server.url)
    (found,) = tagger.predict([case["text"]])
    assert [[unicodedata.normalize("NFC", e.text), e.label] for e in found] == case["expected"]
