"""Reading labelled data."""

from demoner.io.readers import read_labelled
from demoner.io.readers.context import NoLabelsError
from demoner.io.readers.word_files import holds_tags as is_tags_of_words_file

__all__ = ["NoLabelsError", "is_tags_of_words_file", "read_labelled"]
