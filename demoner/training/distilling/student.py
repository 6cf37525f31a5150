"""Choosing a student's encoder and settings, and letting an uncased encoder see letter case."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from demoner.errors import DemonerError, first_line
from demoner.model.pretrained import Vocabulary, load_model, poor_fit
from demoner.runtime.hub import load_tokenizer, quiet_transformers
from demoner.settings import LOCAL_FOLDER, Settings, resolve
from demoner.settings.distilling import DistillSettings
from demoner.store.files import CONFIG_FILE
from demoner.store.model import LoadedModel
from demoner.text.sentence import Sentence

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
# The share of the layers that a default student leaves out.
_DROPPED_OF_ENGLISH = 0.34
_DROPPED_OF_TEACHER = 0.7
# With more sentences than this, two epochs are enough.
_MUCH_TEXT = 8_000
_CASE_LENGTH = 0.5  # As a share of a usual embedding's length.
# The text is plentiful and its labels are soft, so the student needs little regularising.
_RECIPE: dict[str, Any] = {
    "base": "none",
    "strategy": "none",
    "recase": False,
    "factor_head": False,
    "swap_mentions": 0,
    "learning_rate": 4e-4,
    "layer_decay": 0.9,
    "head_learning_rate": 2e-3,
    "average": 0,
    "batch_size": 16,
    "dropout": 0.1,
    "head_dropout": 0.1,
    "embedding_noise": 0,
}


def student_settings(
    given: DistillSettings,
    teacher: LoadedModel,
    teacher_folder: Path | None,
    text: Sequence[Sentence],
) -> Settings:
    encoder, drop_layers = given.encoder, 0.0
    if encoder is None:
        encoder, drop_layers = default_student(teacher, teacher_folder, text)
    if given.drop_layers is not None:
        drop_layers = given.drop_layers
    default_epochs = 2 if len(text) > _MUCH_TEXT else 3
    return resolve(
        **_RECIPE,
        encoder=encoder,
        drop_layers=drop_layers,
        epochs=given.epochs or default_epochs,
        seed=given.seed,
        device=given.device,
        threads=given.threads,
    )


def default_student(
    teacher: LoadedModel, teacher_folder: Path | None, text: Sequence[Sentence]
) -> tuple[str, float]:
    """An encoder, and the share of its layers to drop. The teacher's own knows any language."""
    is_english = teacher.predictor.word_style.language == "en"
    if is_english and not poor_fit(Vocabulary(ENGLISH, one_way=False), text):
        return ENGLISH, _DROPPED_OF_ENGLISH
    if teacher_folder and (teacher_folder / CONFIG_FILE).is_file():
        return str(teacher_folder), _DROPPED_OF_TEACHER
    # An export or a base has no encoder in a folder, so the student starts where it started.
    started_from = teacher.settings["source"] or teacher.settings["encoder"]
    if started_from == LOCAL_FOLDER:
        raise DemonerError(
            "the teacher is an export or a base, which holds no encoder for the student to start "
            "from; give one with --encoder"
        )
    return started_from, _DROPPED_OF_TEACHER


@quiet_transformers()
def with_letter_case(name: str, folder: Path) -> str:
    """`name` or, for an uncased WordPiece encoder, a cased copy that is written in `folder`."""
    tokenizer = load_tokenizer(name)
    if not (isinstance(tokenizer, transformers.BertTokenizer) and tokenizer.do_lower_case):
        return name
    model = load_model(name)
    vocabulary = tokenizer.get_vocab()
    embeddings = model.get_input_embeddings().weight.detach()
    cased_entries = _cased_entries(vocabulary, embeddings)

    vocabulary |= {entry: index for index, entry in enumerate(cased_entries, len(embeddings))}
    grown = torch.cat([embeddings, torch.stack(list(cased_entries.values()))])
    model.resize_token_embeddings(len(grown), mean_resizing=False)
    model.get_input_embeddings().weight.data.copy_(grown)
    cased_tokenizer = transformers.BertTokenizer(
        vocabulary,
        do_lower_case=False,
        strip_accents=True,
        model_max_length=tokenizer.model_max_length,
        **tokenizer.special_tokens_map,
    )
    try:
        model.save_pretrained(folder)
        cased_tokenizer.save_pretrained(folder)
    except Exception as error:  # On a full disk, each library raises an error of its own kind.
        raise DemonerError(
            f"cannot write the student's encoder in {folder.parent} ({first_line(error)}); "
            "make room there, or name another temporary folder in TMPDIR"
        ) from None
    return str(folder)


def _cased_entries(
    vocabulary: Mapping[str, int], embeddings: torch.Tensor
) -> dict[str, torch.Tensor]:
    """The capitalised and the upper-case form of each entry, with its (hidden,) embedding.

    That is the entry's own plus one fixed direction for the case, which the layers learn to read.
    """
    directions = torch.randn(2, embeddings.shape[1], generator=torch.Generator().manual_seed(0))
    length = _CASE_LENGTH * embeddings.norm(dim=1).median()
    directions *= length / directions.norm(dim=1, keepdim=True)
    cased = {}
    for entry, index in sorted(vocabulary.items(), key=lambda item: item[1]):
        if entry.startswith("["):  # A special token, such as [unused1].
            continue
        for form, direction in zip((entry.capitalize(), entry.upper()), directions, strict=True):
            if form not in vocabulary and form not in cased:
                cased[form] = embeddings[index] + direction
    return cased
