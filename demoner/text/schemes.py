"""Tags to spans and back."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from demoner.text.sentence import Span

Scheme = Literal["iob2", "iob1", "iobes", "bilou", "bmes"]

OUTSIDE = "O"
_PREFIXED = re.compile(r"([BIESLUM])[-_](.*\S.*)", re.DOTALL)
_ROLES = {"L": "E", "U": "S", "M": "I"}
# The prefixes of an entity's first, inner, last and only word.
_PREFIXES = {"iob1": "IIII", "iob2": "BIIB", "iobes": "BIES", "bilou": "BILU", "bmes": "BMES"}


def has_prefix(tag: str) -> bool:
    return _PREFIXED.fullmatch(tag) is not None


@lru_cache(maxsize=4096)
def split_tag(tag: str) -> tuple[str, str]:
    """The role (B, I, E, S or O) and the type. A bare type continues, as I- does."""
    if tag == OUTSIDE:
        return OUTSIDE, ""
    if match := _PREFIXED.fullmatch(tag):
        return _ROLES.get(match[1], match[1]), match[2]
    return "I", tag


def spans_from_tags(tags: Iterable[str]) -> list[Span]:
    """Read any scheme. A tag that cannot continue an entity opens one, so none is lost."""
    spans: list[Span] = []
    is_open = False
    for index, tag in enumerate(tags):
        role, label = split_tag(tag)
        if is_open and role in "IE" and spans[-1].label == label:
            spans[-1] = Span(spans[-1].start, index + 1, label)
        elif role != OUTSIDE:
            spans.append(Span(index, index + 1, label))
        is_open = role in "BI"
    return spans


def tags_from_spans(spans: Iterable[Span], length: int, scheme: Scheme = "iobes") -> list[str]:
    first, inner, last, only = tuple(_PREFIXES[scheme])
    tags = [OUTSIDE] * length
    for span in spans:
        size = span.end - span.start
        prefixes = [only] if size == 1 else [first, *[inner] * (size - 2), last]
        # IOB1 uses B- only to part an entity from one of its type just before it.
        if scheme == "iob1" and span.start > 0 and split_tag(tags[span.start - 1])[1] == span.label:
            prefixes[0] = "B"
        tags[span.start : span.end] = [f"{prefix}-{span.label}" for prefix in prefixes]
    return tags


def iobes_tags(labels: Sequence[str]) -> list[str]:
    """The tagger's tag set: O, then four tags for each type. Saved weights rely on this order."""
    return [OUTSIDE, *(f"{role}-{label}" for label in labels for role in "BIES")]


def may_follow(before: str, after: str) -> bool:
    """Whether IOBES allows this step. A sentence's two ends count as O."""
    role_before, label_before = split_tag(before)
    role_after, label_after = split_tag(after)
    if role_before in "BI":
        return role_after in "IE" and label_before == label_after
    return role_after not in "IE"
