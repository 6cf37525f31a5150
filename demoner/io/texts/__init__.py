"""Reading the text to be tagged."""

from demoner.io.readers import read_inputs
from demoner.io.readers.context import BadRecord

__all__ = ["BadRecord", "read_inputs"]
