"""Giving a source's entity types their final names, and refusing names that show a misreading."""

import re
from collections import Counter
from collections.abc import Sequence

from demoner.io import fields
from demoner.io.parsing.tags import is_integer, is_tag
from demoner.io.reading import Reading, quoted
from demoner.text.labels import every_label, mapped, relabel, spellings
from demoner.text.schemes import OUTSIDE
from demoner.text.sentence import Sentence, labels_of

_MAX_TYPES = 300
_ROLE_AND_TYPE = re.compile(r"[BI](?:-\w|[._:/]\w\w)\w*")


def settle_types(
    sentences: Sequence[Sentence], known_labels: Sequence[str], reading: Reading
) -> list[Sentence]:
    """Apply --label-map, and merge the spellings of one type."""
    counts = Counter(every_label(sentences))
    counts.update(entity.label for sentence in sentences for entity in sentence.inner)
    label_map = reading.settings.label_map
    if not counts and reading.role in (None, "train"):
        reading.note("warning: it holds no entity at all")

    renamed = {label: mapped(label, label_map) for label in counts}
    spelling_of = spellings((renamed[label] for label in counts.elements()), known_labels)
    final = {label: spelling_of[renamed[label]] for label in counts}
    for name in sorted(set(final.values()) - set(known_labels)):
        _check_name(name, reading)
    for label, times in counts.items():
        if final[label] == OUTSIDE:
            reading.count(f"{label!r} entities left out", times=times)
        elif final[label] != renamed[label]:
            reading.count(f"labels {label!r} merged into {final[label]!r}", times=times)
    return relabel(sentences, final)


def check_type_count(sentences: Sequence[Sentence], reading: Reading) -> None:
    count = len(labels_of(sentences))
    if count > _MAX_TYPES:
        raise reading.error(
            "",
            f"{count:,} entity types, where {_MAX_TYPES} is the limit; if the wrong column was "
            "read, name the right one with --columns",
        )


def _check_name(label: str, reading: Reading) -> None:
    parts = label.split()
    is_run_of_tags = len(parts) > 1 and all(is_tag(part) for part in parts[1:])
    if label.lower() in fields.NOTHING or is_integer(label):
        cause = f"is no name; give it one, or remove it with --label-map {label}=O"
    elif is_run_of_tags or _ROLE_AND_TYPE.fullmatch(label):
        cause = (
            "looks like tags, where one type should cover each whole entity; if it is meant, "
            f"rename it with --label-map '{label}=NAME'"
        )
    else:
        return
    raise reading.error("", f"the entity type {quoted(label)} {cause}")
