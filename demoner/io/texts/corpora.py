"""The texts of formats that are made for labelled data. Their labels are not checked."""

from collections.abc import Callable, Iterable

from demoner.io.doc_bins import load_docs, word_offsets
from demoner.io.files import InputFile, filled_lines, read_text
from demoner.io.labelled.drafts import Draft
from demoner.io.labelled.formats import brat, inline, rasa, word_files
from demoner.io.labelled.markup import slot_draft
from demoner.io.parsing.tags import is_tag
from demoner.io.reading import Reading
from demoner.io.texts.records import Batches, text_to_tag
from demoner.text.schemes import has_prefix
from demoner.text.sentence import Sentence

Documents = Callable[[InputFile, Reading], Iterable[Draft]]


def read_drafts(documents: Documents, file: InputFile, reading: Reading) -> Batches:
    drafts = documents(file, reading)
    yield (text_to_tag(draft.text, draft.place, reading, draft.words) for draft in drafts)


def is_rasa(file: InputFile, reading: Reading) -> bool:
    return file.suffix in rasa.SUFFIXES and rasa.recognises(file, reading)


def read_brat(file: InputFile, reading: Reading) -> Batches:
    text_file, _ = brat.brat_files(file.path, reading)
    yield [text_to_tag(read_text(text_file, reading), "", reading)]


def read_word_files(file: InputFile, reading: Reading) -> Batches:
    lines = word_files.tagged_lines(file, reading)
    yield (Sentence.from_words(words, origin=reading.at(place)) for place, words, _ in lines)


def is_plainly_inline(file: InputFile, reading: Reading) -> bool:
    """Whether every word of the file has a tag. "I/O" alone is prose."""
    if not inline.recognises(file, reading):
        return False
    lines = [inline.words_and_tags(line) for _, line in filled_lines(file.text())]
    every_tag = {tag for _, tags in lines for tag in tags}
    is_even = all(len(words) == len(tags) for words, tags in lines)
    return is_even and all(map(is_tag, every_tag)) and any(map(has_prefix, every_tag))


def read_inline(file: InputFile, reading: Reading) -> Batches:
    sentences = []
    for place, line in filled_lines(file.text()):
        words, _ = inline.words_and_tags(line)
        sentences.append(Sentence.from_words(words, origin=reading.at(place)))
    yield sentences


def read_slot_lines(file: InputFile, reading: Reading) -> Batches:
    drafts = (slot_draft(line, place) for place, line in filled_lines(file.text()))
    yield (text_to_tag(draft.text, draft.place, reading) for draft in drafts)


def read_doc_bin(file: InputFile, reading: Reading) -> Batches:
    docs = enumerate(load_docs(file.content(), reading.name), 1)
    yield (
        text_to_tag(doc.text, f"record {number}", reading, word_offsets(doc))
        for number, doc in docs
    )
