"""One spelling for each entity type."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from demoner.errors import DemonerError
from demoner.text.schemes import OUTSIDE
from demoner.text.sentence import Sentence

_NO_TYPES = ("o", "none", "null", "nan", "n/a", "_", "-")
_LIKE_A_TAG = re.compile(r"-?\d+|[BI]-\w+")


def label_key(label: str) -> str:
    """Equal for labels that differ only in letter case or width, stray spaces or a full stop."""
    return "".join(unicodedata.normalize("NFKC", label).split()).casefold().rstrip(".")


def spellings(labels: Iterable[str], preferred: Sequence[str] = ()) -> dict[str, str]:
    """Map each label to its `preferred` spelling, or else to its commonest."""
    chosen = {label_key(label): label for label in preferred}
    spelling_of = {}
    for label, _ in Counter(labels).most_common():
        spelling_of[label] = chosen.setdefault(label_key(label), " ".join(label.split()))
    return spelling_of


def mapped(label: str, label_map: Mapping[str, str]) -> str:
    """A label's new name under --label-map, in which * stands for all that it does not name."""
    for old, new in label_map.items():
        if label_key(old) == label_key(label):
            return new
    return label_map.get("*", label)


def relabel(sentences: Iterable[Sentence], names: Mapping[str, str]) -> list[Sentence]:
    """Rename the types. An entity whose new name is O is removed, which uncovers those inside it.

    A type that `names` lacks stays as it is.
    """
    return [_relabelled(sentence, names) for sentence in sentences]


def _relabelled(sentence: Sentence, names: Mapping[str, str]) -> Sentence:
    labels = {span.label for span in sentence.spans} | {entity.label for entity in sentence.inner}
    if OUTSIDE not in labels and all(names.get(label, label) == label for label in labels):
        return sentence
    renamed = [
        replace(entity, label=names.get(entity.label, entity.label))
        for entity in (*sentence.entities, *sentence.inner)
    ]
    return sentence.with_entities(entity for entity in renamed if entity.label != OUTSIDE)


def every_label(sentences: Iterable[Sentence]) -> list[str]:
    return [span.label for sentence in sentences for span in sentence.spans]


def type_names(given: Iterable[object]) -> list[str]:
    """Types as a person typed them, each once. Names that no reader would take back are refused."""
    names = [" ".join(str(name).split()) for name in given if str(name).strip()]
    for name in names:
        if name.lower() in _NO_TYPES or not name.isprintable() or _LIKE_A_TAG.fullmatch(name):
            raise DemonerError(f"{name!r} cannot name a type; use a word such as PER or city")
    return list(dict.fromkeys(spellings(names).values()))
