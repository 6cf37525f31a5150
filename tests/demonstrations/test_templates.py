import pytest

from demoner import DemonerError, Demonstration
from demoner.demonstrations.label_words import label_words, plain_words
from demoner.demonstrations.templates import TEMPLATES
from demoner.settings import resolve
from tests.helpers import sentence

NAMES = {"PER": "PER", "ORG": "ORG"}


@pytest.mark.parametrize(
    ("template", "rendered"),
    [
        ("no-context", "Ada is PER ."),
        ("context", "Ada joined Acme . Ada is PER ."),
        ("lexical", "PER joined Acme ."),
        ("structure", "[ Ada | PER ] joined Acme ."),
        ("context-all", "Ada joined Acme . Ada is PER . Acme is ORG ."),
        ("lexical-all", "PER joined ORG ."),
        ("structure-all", "[ Ada | PER ] joined [ Acme | ORG ] ."),
    ],
)
def test_the_seven_templates(template, rendered):
    source = sentence("[Ada|PER] joined [Acme|ORG] .")
    assert " ".join(TEMPLATES[template](Demonstration(source, source.spans[:1]), NAMES)) == rendered


def test_mentions_are_found_by_position_not_by_text():
    demo = Demonstration(sentence("In May [May|PER] left"))
    assert TEMPLATES["lexical"](demo, NAMES) == ["In", "May", "PER", "left"]


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("PER", "person"),
        ("WORK_OF_ART", "work of art"),
        ("creative-work", "creative work"),
        ("MusicalGRP", "musicalgrp"),
        ("SportsManager", "sports manager"),
    ],
)
def test_default_label_words(label, words):
    assert plain_words(label) == words


def test_label_words_follow_the_settings_and_stay_distinct():
    labels = ["PER", "ORG", "LOC", "geo"]
    words = label_words(labels, resolve(label_words="ORG=company"))
    assert words == {"PER": "person", "ORG": "company", "LOC": "LOC", "geo": "geo"}
    assert label_words(labels, resolve(recipe="paper"))["PER"] == "PER"
    with pytest.raises(DemonerError, match="did you mean 'PER'"):
        label_words(labels, resolve(label_words="PERS=x"))
