"""Every name that `--format` takes. Its help and the manual read this table."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from demoner.io.format_choice import Format
from demoner.io.labelled.formats import LABELLED_FORMATS
from demoner.io.texts.formats import TEXT_FORMATS

_TABLES: list[Any] = [LABELLED_FORMATS, TEXT_FORMATS]
FORMATS: Mapping[str, Format[Any]] = ChainMap(*_TABLES)
