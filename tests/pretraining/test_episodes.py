"""What an episode shows, what it asks for, and its loss."""

import itertools
import random

import pytest
import torch

from demoner.base.head import BaseHead
from demoner.pretraining.corpora import Corpus, CorpusNotes
from demoner.pretraining.episodes import REST, Episode, draw_episode
from demoner.pretraining.loss import _partial_loss
from demoner.text.schemes import iobes_tags
from tests.helpers import sentence

NOTES = CorpusNotes(
    names={"poet": ["poet", "bard"], "PER": []},
    broader={"person": ["poet", "PER"]},
    partial=True,
)
TYPE_OF = {"Ada": "poet", "Bo": "PER", "Oslo": "LOC", "Acme": "ORG", "tea": "drink"}


@pytest.fixture(scope="module")
def episodes():
    generator, marked = random.Random(0), [f"[{word}|{label}]" for word, label in TYPE_OF.items()]
    sentences = [
        sentence("then {} met {} and Kay on day {}".format(*generator.sample(marked, 2), number))
        for number in range(300)
    ]
    corpus = Corpus("invented", sentences, NOTES)
    return [draw_episode([corpus], random.Random(seed)) for seed in range(200)]


def test_a_mention_has_the_narrowest_type_that_is_shown_or_none(episodes):
    seen = set()
    for episode in episodes:
        for item in episode.sentences:
            found = {span.start: span.label for span in item.spans}
            for place in (1, 3):
                word = item.words[place]
                options = [TYPE_OF[word]]
                if word in ("Ada", "Bo"):
                    options.append("person")
                if word.istitle():
                    options.append(REST)
                shown = [label for label in options if label in episode.labels]
                assert found.get(place) == (shown[0] if shown else None)
                seen.add(found.get(place))
    assert seen == {"poet", "person", "LOC", "ORG", "drink", REST, None}


def test_the_names_come_first_and_no_input_is_its_own_demonstration(episodes):
    wordings, demonstrated = set(), 0
    for episode in episodes:
        names = dict(zip(episode.labels, episode.demonstration, strict=False))
        assert len(set(names.values())) == len(episode.labels)
        wordings.add(names.get("poet"))
        for part in episode.demonstration[len(episode.labels) :]:
            demonstrated += 1
            assert not any(item.words[-1] in part for item in episode.sentences)
    assert demonstrated and {("poet",), ("bard",), None} < wordings  # The others hide the name.


def test_in_a_partly_labelled_corpus_an_unlabelled_name_may_be_of_a_broad_type(episodes):
    for episode in episodes:
        assert set(episode.open_labels) == {"person", REST} & set(episode.labels)
        assert episode.unsure == [[5]] * len(episode.sentences)


def test_the_loss_equals_that_from_counting_every_path():
    torch.manual_seed(0)
    head = BaseHead(4)
    head.role_transitions.data.normal_()
    sentences = [sentence("[Ada|A] met Kay"), sentence("[New York|B]")]
    episode = Episode(["A", "B"], (), sentences, [[2], []], ["B"], True)
    allowed = [[["S-A"], ["O"], ["O", "B-B", "I-B", "E-B", "S-B"]], [["B-B"], ["E-B"]]]
    tags, emissions = iobes_tags(episode.labels), torch.randn(2, 3, 9)
    start, step, end = head.transitions(2)

    def log_sum(scores, options):
        totals = []
        for names in itertools.product(*options):
            path = [tags.index(name) for name in names]
            steps = sum(step[a, b] for a, b in itertools.pairwise(path))
            own = sum(scores[at, tag] for at, tag in enumerate(path))
            totals.append(start[path[0]] + own + steps + end[path[-1]])
        return torch.stack(totals).logsumexp(0)

    expected = sum(
        log_sum(scores, [tags] * len(options)) - log_sum(scores, options)
        for scores, options in zip(emissions, allowed, strict=True)
    )
    assert _partial_loss(head, episode, emissions).item() == pytest.approx(expected.item(), 1e-4)
