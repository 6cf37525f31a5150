"""The table of heads. A model folder names its head by these keys."""

from demoner.model.heads.base import Head
from demoner.model.heads.linear import LinearHead

HEADS: dict[str, type[Head]] = {
    "linear": LinearHead,
}
