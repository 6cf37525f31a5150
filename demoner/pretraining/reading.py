"""Reading a pre-training's corpora, without the sentences that taggers will be scored on."""

import re
from pathlib import Path

from pydantic import ValidationError

from demoner.errors import DemonerError, unknown_name
from demoner.io.labelled import read_labelled
from demoner.io.texts import read_inputs
from demoner.pretraining.corpora import Corpus, CorpusNotes, corpus_name
from demoner.pretraining.settings import PretrainSettings
from demoner.runtime.reporting import notice, plural
from demoner.settings import ReadSettings, each_source, read_yaml
from demoner.text.documents import split_documents, training_sentences
from demoner.text.sentence import Sentence

_NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")


def read_corpora(settings: PretrainSettings) -> tuple[list[Corpus], int]:
    """The corpora, and the number of sentences that `--exclude` took out of them."""
    paths = each_source(settings.train)
    notes = _read_notes(settings.corpora, [corpus_name(path) for path in paths])
    scored = _scored_keys(settings)
    corpora, excluded = [], 0
    for path in paths:
        sentences = training_sentences(read_labelled(path, settings, role="train"))
        kept = [sentence for sentence in sentences if _letters(sentence) not in scored]
        excluded += len(sentences) - len(kept)
        name = corpus_name(path)
        corpora.append(Corpus(name, kept, notes.get(name, CorpusNotes())))
    if excluded:
        notice(f"leaving out {plural(excluded, 'sentence')} that a file of --exclude holds too")
    return corpora, excluded


def _letters(sentence: Sentence) -> str:
    """Corpora write quote marks and brackets in different ways, so punctuation does not count."""
    return _NOT_A_LETTER_OR_DIGIT.sub("", sentence.key)


def _scored_keys(settings: PretrainSettings) -> set[str]:
    keys: set[str] = set()
    if settings.exclude is not None:
        for path in each_source(settings.exclude):
            for batch in read_inputs(path, ReadSettings(encoding=settings.encoding)):
                keys.update(map(_letters, split_documents(batch)))
    return keys


def _read_notes(path: str | None, names: list[str]) -> dict[str, CorpusNotes]:
    if path is None:
        return {}
    notes = {}
    for name, given in read_yaml(Path(path)).items():
        if name not in names:
            raise DemonerError(f"{path}: {unknown_name('corpus', name, names)}")
        try:
            notes[name] = CorpusNotes.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ", ".join(map(str, (name, *problem["loc"])))
            raise DemonerError(f"{path}: {place}: {problem['msg'].lower()}") from None
    return notes
