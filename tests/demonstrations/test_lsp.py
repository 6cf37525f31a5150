import json
import math
import random
from collections import Counter

import pytest

from demoner import DemonerError, Demonstration, Sentence
from demoner.demonstrations.ablations import with_label_noise
from demoner.demonstrations.label_metrics import label_metrics
from demoner.demonstrations.partition import label_partitions, partitioned
from demoner.demonstrations.support import dense_support_set, support_set
from demoner.demonstrations.templates import TEMPLATES
from demoner.text.labels import every_label
from tests.helpers import EXAMPLE, TINY, json_lines, random_spans, sentence

FIVE = ["PER", "ORG", "LOC", "GPE", "MISC"]


def corpus(seed, labels, size=60):
    generator = random.Random(seed)
    return [
        Sentence.from_words([f"w{number}", *"abcde"], random_spans(generator, 6, labels))
        for number in range(size)
    ]


def test_section_3_4s_worked_example():
    demos = [Demonstration(sentence("[a|LOC] [b|PER]")), Demonstration(sentence("[c|PER] [d|LOC]"))]
    test = [sentence(text) for text in ("[x|PER] [y|LOC]", "[x|PER]", "[z|PER]", "none")]
    assert label_metrics(demos) == {"lspi": 0.5, "lc": None, "lc_per_sentence": None, "lm": None}
    assert label_metrics(demos, test) == pytest.approx(
        {"lspi": 1 / 2, "lc": 1 / 3, "lc_per_sentence": 1 / 4, "lm": 0.4}
    )
    assert label_metrics(demos, test, beta=0.5)["lm"] == pytest.approx(1.25 / 6 / (1 / 8 + 1 / 3))


def test_section_4_1s_worked_example():
    demo = Demonstration(sentence("[Milan|ORG] [Udinese|ORG] [German|GPE] [Oliver Bierhoff|PER]"))
    partitions = label_partitions(FIVE, 0.4, 2, seed=0)
    assert [[len(subset) for subset in way] for way in partitions] == [[2, 2, 1]] * 2
    assert len(partitioned([demo], partitions)) == 6
    way = [frozenset(subset) for subset in (["PER", "ORG"], ["LOC", "GPE"], ["MISC"])]
    copies = partitioned([demo], [way])
    assert [[entity.text for entity in copy.sentence.entities] for copy in copies] == [
        ["Milan", "Udinese", "Oliver Bierhoff"],
        ["German"],
        [],
    ]
    rendered = TEMPLATES["lexical-all"](copies[1], {label: label for label in FIVE})
    assert " ".join(rendered) == "Milan Udinese GPE Oliver Bierhoff"


@pytest.mark.parametrize("seed", range(15))
def test_subsets_are_disjoint_and_show_each_span_once_in_each_partition(seed):
    generator = random.Random(seed)
    labels = [f"T{number}" for number in range(generator.randint(6, 18))]
    tenths = generator.randint(2, 7)
    partitions = label_partitions(labels, tenths / 10, 2, seed)
    demos = [Demonstration(item) for item in corpus(seed, labels, 8)]
    for way in partitions:
        assert sorted(label for subset in way for label in subset) == sorted(labels)
        assert len(way[0]) == math.ceil(len(labels) * tenths / 10) and all(way)
        shown = Counter((d.sentence.text, s) for d in partitioned(demos, [way]) for s in d.spans)
        assert shown == Counter((d.sentence.text, span) for d in demos for span in d.spans)
    assert not set(partitions[0]) & set(partitions[1])


def test_a_subset_that_must_repeat_is_reported(caplog):
    assert len(label_partitions(["A", "B"], 0.5, 2, 0)) == 2
    assert "repeat" in caplog.text


def test_empty_copies_are_capped_unless_kept():
    demos = [Demonstration(sentence(f"[w{number}|A]")) for number in range(5)]
    way = [[frozenset("A"), frozenset("B")]]
    assert [len(partitioned(demos, way, keep_empty=keep)) for keep in (False, True)] == [7, 10]


@pytest.mark.parametrize("draw", [support_set, dense_support_set])
@pytest.mark.parametrize("shots", [1, 2, 5])
def test_a_support_set_has_k_of_every_type_and_no_removable_sentence(draw, shots):
    for seed in range(15):
        support = draw(corpus(seed, FIVE), shots, seed)
        counts = Counter(every_label(support))
        assert len(set(support)) == len(support) and all(counts[name] >= shots for name in FIVE)
        for item in support:
            left = counts - Counter(every_label([item]))
            assert any(left[name] < shots for name in FIVE)
        if draw is dense_support_set:
            assert sum(len(item.spans) < 2 for item in support) <= 0.3 * len(support)


def test_too_few_mentions_are_named():
    with pytest.raises(DemonerError, match="B has 1 mention;"):
        support_set([sentence("[a|A] [b|A] [c|B]")], 2, 0)


@pytest.mark.parametrize(("accuracy", "wrong"), [(1, 0), (0.8, 1), (0.5, 2), (0, 5)])
def test_label_noise_spoils_its_share(accuracy, wrong):
    demo = Demonstration(sentence("[a|PER] " * 5))
    (noisy,) = with_label_noise([demo], FIVE, accuracy, 0)
    assert sum(span.label != "PER" for span in noisy.spans) == wrong
    assert noisy.sentence.text == demo.sentence.text and len(noisy.spans) == 5


def test_the_commands_agree_on_the_support_set(cli):
    train, flags = EXAMPLE / "train.conll", ["--shots", 2, "--seed", 3]
    support = json_lines(cli("sample", train, *flags).out)
    shown = cli("demos", "--train", train, "--strategy", "kshot", "--encoder", TINY, *flags).out
    assert [part[:12] for part in shown.split(" [SEP] ")] == [item["text"][:12] for item in support]
    counters = {tuple(sorted(e["label"] for e in item["entities"])) for item in support}
    metrics = json.loads(cli("lsp", "--train", train, "--json", *flags).out)
    assert metrics["before"]["lspi"] == len(counters) / len(support) and metrics["lm"] is None
    assert "LC per sentence" in cli("lsp", "--train", train, "--test", train).out
    assert cli("lsp", "--train", train, "--proportion", 1.5).refused("proportion")
    assert cli("train", "--strategy", "lsp", "--shots", 99).refused("99 shots")


@pytest.mark.parametrize("recipe", ["fast", "paper"])
@pytest.mark.parametrize("template", TEMPLATES)
def test_eighteen_types_all_stay_shown(cli, write, recipe, template):
    labels = [f"kind{letter}" for letter in "abcdefghijklmnopqr"]
    filler = "word\tO\n" * 15
    rows = [
        f"{filler}x\tB-{a}\n{filler}y\tB-{b}\n" for a, b in zip(labels, labels[::-1], strict=True)
    ]
    flags = ["--strategy", "lsp", "--shots", 2, "--recipe", recipe, "--template", template]
    outcome = cli("demos", "--train", write("\n".join(rows)), "--encoder", TINY, *flags)
    assert set(labels) <= set(outcome.out.split())
    assert "every type is still shown" in outcome.err
