import bert_score
import pytest
import torch
from sentence_transformers import SentenceTransformer

from demoner import Demonstration
from demoner.corpus.readers import read_labelled
from demoner.demonstrations.mentions import popular, random_mentions, top_mentions
from demoner.demonstrations.retrieval import Retriever
from demoner.demonstrations.shortening import shorten
from tests.helpers import EXAMPLE, TINY, sentence

POOL = read_labelled(EXAMPLE / "train.conll")
INPUTS = read_labelled(EXAMPLE / "dev.conll")[:8]
CPU = torch.device("cpu")


def shown(demos):
    return [demo.sentence.entity(span).text for demo in demos for span in demo.spans]


def test_popular_takes_the_most_frequent_and_breaks_ties_by_order():
    pool = [sentence("[Ada|PER] [Acme|ORG]"), sentence("[Bo|PER] [Zed|ORG]"), sentence("[Bo|PER]")]
    assert shown(popular(pool)) == ["Bo", "Acme"]
    assert [shown(top) for top in top_mentions(pool, 3)] == [["Bo", "Ada"], ["Acme", "Zed"]]


def test_random_differs_by_input_and_repeats():
    drawn = random_mentions(POOL, 1)(INPUTS)
    assert len(set(drawn)) > 1
    assert drawn == random_mentions(POOL, 1)(INPUTS[::-1])[::-1] != random_mentions(POOL, 2)(INPUTS)
    assert all(len({demo.spans[0].label for demo in demos}) == 4 for demos in drawn)


def test_shortening_keeps_every_type_and_whole_mentions():
    demos = [Demonstration(sentence("x " * 50 + f"[a b|T{n % 5}] " + "y " * 50)) for n in range(9)]
    short = shorten(demos, lambda tried: sum(len(demo.sentence.words) for demo in tried) <= 30)
    assert [demo.sentence.text for demo in short] == ["x x a b y y"] * 5
    assert [demo.spans[0].label for demo in short] == ["T0", "T1", "T2", "T3", "T4"]


def test_bertscore_equals_the_reference_library():
    retriever = Retriever("bertscore", TINY, POOL, CPU)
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
    assert Retriever("sbert", None, POOL, CPU)(INPUTS) == expected


@pytest.mark.parametrize("name", ["sbert", "bertscore"])
def test_a_sentence_never_retrieves_itself_or_its_duplicate(name):
    pool = [*POOL[:5], POOL[0], sentence(POOL[1].text.upper())]
    for item, (demo,) in zip(pool, Retriever(name, TINY, pool, CPU)(pool), strict=True):
        assert demo.sentence.text.lower() != item.text.lower()
    assert Retriever(name, TINY, pool[:1], CPU)(pool[:1]) == [()]
