"""The table of file formats."""

from demoner.io.readers.formats import FORMATS

__all__ = ["FORMATS"]
