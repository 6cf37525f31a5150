import ast
import json
from types import SimpleNamespace

import bert_score
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from demoner import Demonstration
from demoner.demonstrations.mentions import popular, top_mentions
from demoner.demonstrations.retrieval import Retriever
from demoner.demonstrations.shortening import shorten
from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.strategies.base import FixedStrategy
from demoner.io.labelled import read_labelled
from demoner.runtime import workers
from demoner.settings import DemoSettings
from tests.helpers import EXAMPLE, ROOT, TINY, sentence

POOL = read_labelled(EXAMPLE / "train.conll")
INPUTS = read_labelled(EXAMPLE / "dev.conll")[:8]


def chooser(name, pool, **settings):
    return STRATEGIES[name].chooser(pool, DemoSettings(device="cpu", **settings))


def shown(demos):
    return [demo.sentence.entity(span).text for demo in demos for span in demo.spans]


def test_popular_takes_the_most_frequent_and_breaks_ties_by_order():
    pool = [sentence("[Ada|PER] [Acme|ORG]"), sentence("[Bo|PER] [Zed|ORG]"), sentence("[Bo|PER]")]
    assert shown(popular(pool)) == ["Bo", "Acme"]
    assert [shown(top) for top in top_mentions(pool, 3)] == [["Bo", "Ada"], ["Acme", "Zed"]]


def test_random_differs_by_input_and_repeats():
    drawn = chooser("random", POOL, seed=1)(INPUTS)
    assert len(set(drawn)) > 1
    assert (
        drawn
        == chooser("random", POOL, seed=1)(INPUTS[::-1])[::-1]
        != chooser("random", POOL, seed=2)(INPUTS)
    )
    assert all(len({demo.spans[0].label for demo in demos}) == 4 for demos in drawn)


def test_shortening_keeps_every_type_and_whole_mentions():
    demos = [Demonstration(sentence("x " * 50 + f"[a b|T{n % 5}] " + "y " * 50)) for n in range(9)]
    short = shorten(demos, lambda tried: sum(len(demo.sentence.words) for demo in tried) <= 30)
    assert [demo.sentence.text for demo in short] == ["x x a b y y"] * 5
    assert [demo.spans[0].label for demo in short] == ["T0", "T1", "T2", "T3", "T4"]


def test_bertscore_equals_the_reference_library():
    retriever = chooser("bertscore", POOL, retrieval_model=TINY)
    pairs = [(item.text, other.text) for item in INPUTS for other in POOL]
    with pytest.MonkeyPatch.context() as patch:
        # This tokenizer states no length limit, on which the library overflows.
        patch.setattr("bert_score.utils.AutoTokenizer", Limited)
        reference = bert_score.score(
            *map(list, zip(*pairs, strict=True)),
            model_type=TINY,
            num_layers=retriever.similarity.layers,
            device="cpu",
        )[2].view(len(INPUTS), len(POOL))
    ours = retriever.scores(INPUTS)
    assert torch.allclose(ours, reference, atol=1e-5)
    assert torch.equal(ours.argsort(), reference.argsort())


class Limited:
    @staticmethod
    def from_pretrained(name, **options):
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(name, model_max_length=512, **options)


def test_sbert_takes_the_nearest_sentence_with_all_its_spans():
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    nearest = model.similarity(*(model.encode([s.text for s in side]) for side in (INPUTS, POOL)))
    expected = [(Demonstration(POOL[index]),) for index in nearest.argmax(1)]
    assert chooser("sbert", POOL)(INPUTS) == expected


@pytest.mark.parametrize("name", ["sbert", "bertscore"])
def test_a_sentence_never_retrieves_itself_or_its_duplicate(name):
    pool = [*POOL[:5], POOL[0], sentence(POOL[1].text.upper())]
    for item, (demo,) in zip(pool, chooser(name, pool, retrieval_model=TINY)(pool), strict=True):
        assert demo.sentence.text.lower() != item.text.lower()
    assert chooser(name, pool[:1], retrieval_model=TINY)(pool[:1]) == [()]


@pytest.mark.parametrize("device", ["auto", "cuda", "cuda:1"])
def test_a_retriever_takes_its_own_process_gpu(device, monkeypatch):
    """Loading a folder names the GPU that the tagger is on, as in the last case."""
    second = SimpleNamespace(process_index=1, num_processes=2, device=torch.device("cuda:1"))
    monkeypatch.setattr(workers, "_joined_processes", lambda _: second)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)

    def similarity(model, device):
        return SimpleNamespace(device=device, embed=list)

    assert Retriever(similarity, TINY, POOL, device).similarity.device == torch.device("cuda:1")


@pytest.mark.parametrize("name", ["sbert", "bertscore"])
def test_a_retrieval_model_may_be_configured_to_return_tuples(name, tmp_path):
    chosen = []
    for return_dict in (True, False):
        folder = tmp_path / str(return_dict)
        transformers.AutoModel.from_pretrained(TINY, return_dict=return_dict).save_pretrained(
            folder
        )
        transformers.AutoTokenizer.from_pretrained(TINY).save_pretrained(folder)
        chosen.append(chooser(name, POOL, retrieval_model=folder)(INPUTS))
    assert chosen[0] == chosen[1]


class Shortest(FixedStrategy):
    """The shortest sentence."""

    def choose(self, pool, settings):
        return (Demonstration(min(pool, key=lambda item: len(item.words))),)


def test_one_line_in_the_table_makes_a_strategy_work_everywhere(cli, write, monkeypatch, capsys):
    monkeypatch.setitem(STRATEGIES, "shortest", Shortest())
    train, text = EXAMPLE / "train.conll", min(POOL, key=lambda item: len(item.words)).text
    flags = ["--train", train, "--strategy", "shortest"]
    assert cli("train", *flags, "--encoder", TINY, "--epochs", 1, "--output", "model").code == 0
    assert cli("export", "--model", "model", "--output", "export").code == 0
    assert cli("demos", "--model", "export").out.startswith(text)
    assert text in cli("icl", *flags, "--print-prompt", "--text", "a").out
    grid = write(f"strategy: shortest\nencoder: {TINY}")
    assert "strategy=shortest" in cli("experiment", grid, "--dry-run").out
    with pytest.raises(SystemExit):
        cli("train", "--help")
    assert "shortest" in capsys.readouterr().out


def test_no_code_outside_the_table_compares_a_strategys_name():
    for path in (ROOT / "demoner").rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        for node in ast.walk(tree) if "demonstrations" not in path.parts else ():
            if isinstance(node, ast.Compare) and "strateg" in ast.unparse(node):
                names = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
                assert not names & STRATEGIES.keys(), f"{path}, line {node.lineno}"


RAW = [sentence(f"the filler number {number} went by .") for number in range(60)]
RAW += map(
    sentence, ["Vextra shares fell .", "the mayor of Norvale spoke .", "VEXTRA LEFT NORVALE ."]
)


def test_related_covers_the_rare_words_and_never_shows_the_input():
    inputs = [sentence("Vextra left Norvale ."), sentence("the filler went by .")]
    found, nothing = chooser("related", RAW)(inputs)
    assert {demo.sentence for demo in found} == set(RAW[60:62]) and nothing == ()


def test_unrelated_shows_as_many_at_random_and_repeats():
    inputs = [sentence("Vextra left Norvale ."), sentence("Vextra grew ."), sentence("No .")]
    drawn, related = chooser("unrelated", RAW)(inputs), chooser("related", RAW)(inputs)
    assert list(map(len, drawn)) == list(map(len, related)) and drawn != related
    assert drawn == chooser("unrelated", RAW)(inputs[::-1])[::-1]


def test_a_related_model_keeps_its_raw_text_but_no_scored_sentence(cli, write, tmp_path):
    test = read_labelled(EXAMPLE / "test.conll")[0].text
    raw = write(f"Vextra shares fell.\nMarie Curie won a prize.\n{test}\n")
    flags = ["--strategy", "related", "--encoder", TINY, "--epochs", 1, "--rounds", 1]
    assert cli("train", *flags).refused("needs raw text")
    assert cli("train", *flags, "--unlabeled", raw, "--output", "model").code == 0
    raw.unlink()
    assert cli("demos", "--model", "model", "--text", "Vextra grew").out == "Vextra shares fell .\n"
    stored = json.loads((tmp_path / "model" / "demoner.json").read_text())["demonstrations"]
    assert len(stored["raw"]) == 2
    assert "holds the unlabeled text" in (tmp_path / "model" / "README.md").read_text()


@pytest.mark.parametrize(
    ("flags", "picked"),
    [
        ([], "none"),
        (["--template", "lexical"], "popular"),
        (["--demos", EXAMPLE / "dev.conll"], "popular"),
        (["--recipe", "paper", "--strategy", "auto"], "popular"),
    ],
    ids=str,
)
def test_auto_says_what_it_picked_and_stores_that(cli, tmp_path, flags, picked):
    done = cli("train", "--encoder", TINY, "--epochs", 1, "--output", "model", *flags)
    assert done.err.count(f"strategy auto picked {picked}: ") == 1
    stored = json.loads((tmp_path / "model" / "demoner.json").read_text())
    assert stored["settings"]["strategy"] == picked
    assert bool(stored["demonstrations"]["parts"]) == (picked == "popular")
