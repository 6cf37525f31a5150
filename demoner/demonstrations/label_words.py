"""The words by which demonstrations name the entity types."""

import re
from collections import Counter
from collections.abc import Sequence

from demoner.errors import unknown_name
from demoner.settings import DemoSettings

_ABBREVIATIONS = {
    "per": "person",
    "pers": "person",
    "org": "organization",
    "loc": "location",
    "geo": "location",
    "gpe": "country or city",
    "misc": "miscellaneous",
    "norp": "nationality or group",
    "fac": "facility",
    "prod": "product",
    "evt": "event",
    "eve": "event",
    "tim": "time",
    "chem": "chemical",
    "dis": "disease",
    "sym": "symptom",
    "dru": "drug",
    "edu": "education",
    "cardinal": "number",
}


def plain_words(label: str) -> str:
    """PER becomes "person"; WORK_OF_ART and WorkOfArt become "work of art"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", label)
    words = [word for word in re.split(r"[\s_/.:-]+", spaced.lower()) if word]
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words) or label


def label_words(labels: Sequence[str], settings: DemoSettings) -> dict[str, str]:
    for label in settings.label_words:
        if label not in labels:
            raise unknown_name("type in label_words", label, labels)
    words = {label: label for label in labels}
    if settings.label_style == "words":
        plain = {label: plain_words(label) for label in labels}
        uses = Counter(plain.values())
        # Two types must never share a name: LOC and GEO keep their own.
        words |= {label: word for label, word in plain.items() if uses[word] == 1}
    return words | settings.label_words
