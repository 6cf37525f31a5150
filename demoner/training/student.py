"""Choosing a student's encoder, and letting an uncased one see letter case."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from demoner.model.pretrained import Vocabulary, load_model, poor_fit
from demoner.runtime.hub import load_tokenizer, quiet_transformers
from demoner.store.model import LoadedModel
from demoner.text.sentence import Sentence

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
_DROPPED_OF_ENGLISH, _DROPPED_OF_TEACHER = 0.34, 0.7
_CASE_LENGTH = 0.5  # As a share of a usual embedding's length.


def default_student(
    teacher: LoadedModel, path: Path, text: Sequence[Sentence]
) -> tuple[str, float]:
    """An encoder, and the share of its layers to drop. The teacher's own knows any language."""
    is_english = teacher.predictor.word_style.language == "en"
    if is_english and not poor_fit(Vocabulary(ENGLISH, one_way=False), text):
        return ENGLISH, _DROPPED_OF_ENGLISH
    has_encoder = (path / "config.json").is_file()  # An export keeps only its graph.
    started_from = teacher.settings["source"] or teacher.settings["encoder"]
    return str(path) if has_encoder else started_from, _DROPPED_OF_TEACHER


@quiet_transformers()
def with_letter_case(name: str, folder: Path) -> str:
    """`name` or, for an uncased WordPiece encoder, a cased copy that is written in `folder`.

    Each entry gets a capitalised and an upper-case twin. A twin's embedding is the entry's plus
    one fixed direction for its case, which the layers learn to read.
    """
    tokenizer = load_tokenizer(name)
    if not (isinstance(tokenizer, transformers.BertTokenizer) and tokenizer.do_lower_case):
        return name
    model, entries = load_model(name), tokenizer.get_vocab()
    table = model.get_input_embeddings().weight.detach()
    cases = torch.randn(2, table.shape[1], generator=torch.Generator().manual_seed(0))
    cases *= _CASE_LENGTH * table.norm(dim=1).median() / cases.norm(dim=1, keepdim=True)
    twins = {}
    for entry, index in sorted(entries.items(), key=lambda item: item[1]):
        for case, twin in enumerate((entry.capitalize(), entry.upper())):
            if twin not in entries and twin not in twins and not entry.startswith("["):
                twins[twin] = table[index] + cases[case]
    entries |= {twin: index for index, twin in enumerate(twins, len(table))}
    grown = torch.cat([table, torch.stack(list(twins.values()))])
    model.resize_token_embeddings(len(grown), mean_resizing=False).weight.data.copy_(grown)
    model.save_pretrained(folder)
    kept = {"model_max_length": tokenizer.model_max_length, **tokenizer.special_tokens_map}
    cased = transformers.BertTokenizer(entries, do_lower_case=False, strip_accents=True, **kept)
    cased.save_pretrained(folder)
    return str(folder)
