"""The types that a tagger with no training is to find, and what it is told of them."""

import re
from dataclasses import dataclass

from demoner.demonstrations.label_words import label_words
from demoner.errors import DemonerError
from demoner.io.labelled import read_labelled
from demoner.runtime.reporting import notice
from demoner.settings import DemoSettings, ReadSettings
from demoner.settings.taggers import TaggerSettings
from demoner.text.documents import training_sentences
from demoner.text.labels import type_names
from demoner.text.reach import learn_style
from demoner.text.sentence import Sentence, labels_of
from demoner.text.words import WordStyle

_MOST_TYPES = 500
_LONGEST_NAME = 20  # In words.
_EMPTY_WORDS = {"class", "category", "entity", "label", "tag", "type"}


@dataclass(frozen=True)
class TypesToFind:
    """`names` has the words for each label. A label need have no mention in `examples`."""

    labels: list[str]
    names: dict[str, str]
    examples: list[Sentence]
    word_style: WordStyle


def read_types(settings: TaggerSettings, reading: ReadSettings) -> TypesToFind:
    """Those of `types`, and then any others that `demos` holds. `reading` is for `demos`."""
    named = type_names(settings.types or ())
    records = []
    if settings.demos is not None:
        records = read_labelled(settings.demos, reading, role="train", known_labels=named)
    shown = labels_of(records)
    labels = list(dict.fromkeys([*named, *shown]))
    if not labels:
        raise DemonerError("there is no type to find: --types names none, and --demos shows none")
    if len(labels) > _MOST_TYPES:
        raise DemonerError(f"{len(labels):,} entity types, where {_MOST_TYPES} is the limit")

    names = label_words(labels, DemoSettings(label_words=settings.label_words))
    for label, name in names.items():
        if not 0 < len(name.split()) <= _LONGEST_NAME:
            raise DemonerError(f"the name of {label[:40]} must have 1 to {_LONGEST_NAME} words")
    if vague := [label for label in labels if label not in shown and _says_nothing(names[label])]:
        notice(
            f"warning: a name says nothing of what to find ({', '.join(vague)}); word it with "
            f"--label-words '{vague[0]}=...', or show examples with --demos"
        )
    style = learn_style(records, settings.language)
    return TypesToFind(labels, names, training_sentences(records, style), style)


def _says_nothing(name: str) -> bool:
    """True of names such as X1, T and LABEL_3."""
    words = re.findall(r"[^\W\d_]+", name.lower())
    return all(word in _EMPTY_WORDS or (len(word) < 3 and word.isascii()) for word in words)
