"""Tags as files spell them."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from demoner.text.schemes import OUTSIDE, has_prefix

_INTEGER = re.compile(r"-?[0-9]{1,9}(\.0)?")
_ALSO_OUTSIDE = ("o", "0", "_", "-")
_UNTYPED = ("B", "I", "E", "S")
_SPACED_DASH = re.compile(r"^(\w) *[-\u2010-\u2014] *")
# Any mark but an apostrophe may join a role to its type, as in B.PER, B:PER or PER/B.
_MARK = r"[^\w\s'’]"
_ROLE_FIRST = re.compile(rf"([BIESLUM]){_MARK}+([^\W\d]{{2}}.*)")
_ROLE_LAST = re.compile(rf"(.+)[-_]([BIESLU])|(.*[^\W\d]{{2}}){_MARK}([BIESLU])")


def is_integer(tag: Any) -> bool:
    return _INTEGER.fullmatch(str(tag).strip()) is not None


def is_tag(cell: str) -> bool:
    """Whether a cell is O, or a tag in the standard spelling, such as B-PER."""
    return cell == OUTSIDE or has_prefix(cell)


@lru_cache(maxsize=4096)
def standard_tag(tag: str) -> str:
    """A tag in the standard spelling. Anything else only loses the spaces around it."""
    tag = tag.strip()
    if tag in _ALSO_OUTSIDE:
        return OUTSIDE
    if tag in _UNTYPED:
        return f"{tag}-ENTITY"
    unspaced = _SPACED_DASH.sub(r"\1-", tag)
    capitalised = unspaced[:1].upper() + unspaced[1:]
    if has_prefix(capitalised):
        return capitalised
    if match := _ROLE_FIRST.fullmatch(capitalised):
        return f"{match[1]}-{match[2]}"
    if match := _ROLE_LAST.fullmatch(tag):
        return f"{match[2] or match[4]}-{match[1] or match[3]}"
    return tag


def uses_prefixes(tags: Iterable[str]) -> bool:
    """Whether these are tags like B-PER, not bare types (of which one may be "E-mail")."""
    counts = Counter(map(standard_tag, tags))
    prefixed = sum(count for tag, count in counts.items() if has_prefix(tag))
    return 2 * prefixed >= counts.total() - counts[OUTSIDE]
