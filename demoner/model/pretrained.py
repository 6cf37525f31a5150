"""Pretrained encoders and tokenizers, and the layout that each allows."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import torch
import transformers

from demoner.errors import DemonerError
from demoner.model.encoder import WordEncoder, packs_exactly
from demoner.model.subwords import SpecialIds, Subwords
from demoner.model.windows import Layout
from demoner.runtime.hub import keep_layers, load, load_tokenizer, load_weights, quiet_transformers
from demoner.runtime.reporting import notice
from demoner.text.sentence import Sentence

_MAX_LENGTH = 512
# English takes 1.0 to 1.5 of an English vocabulary's subwords a word, and Spanish takes 2.
_MOST_UNKNOWN, _MOST_PIECES, _FEWEST_JUDGED = 0.05, 1.8, 20
_MULTILINGUAL = "bert-base-multilingual-cased"


def load_model(name: str, dropout: float | None = None, drop_layers: float = 0.0) -> Any:
    config = load(transformers.AutoConfig, name)
    if config.is_encoder_decoder:
        raise DemonerError(f"{name!r} is an encoder-decoder model; choose an encoder, like BERT")
    if dropout is not None:
        rates = [key for key, value in config.to_dict().items() if isinstance(value, float)]
        config.update({key: dropout for key in rates if "dropout" in key})
    if dropped := int(drop_layers * getattr(config, "num_hidden_layers", 0)):
        keep_layers(config, config.num_hidden_layers - dropped)
    model = load_weights(transformers.AutoModel, name, config=config, dtype=torch.float32)
    if "add_pooling_layer" in inspect.signature(type(model)).parameters:
        model.pooler = None  # It sums up a whole sentence, which tagging never needs.
    return model


class Vocabulary:
    """What is known of an encoder before its weights are read."""

    def __init__(self, name: str, *, one_way: bool, **reading: bool) -> None:
        """`reading` has the layout's options for how words are read."""
        config = load(transformers.AutoConfig, name)
        self.tokenizer = tokenizer = load_tokenizer(name)
        start = _first_set(tokenizer.cls_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id)
        separator = _first_set(tokenizer.sep_token_id, tokenizer.eos_token_id)
        if start is None or separator is None or not hasattr(tokenizer, "backend_tokenizer"):
            raise DemonerError(f"{name!r} has no fast tokenizer with start and separator tokens")
        padding = _first_set(tokenizer.pad_token_id, separator)
        special = SpecialIds(start, separator, _first_set(tokenizer.unk_token_id, padding), padding)
        self.subwords = Subwords(tokenizer.backend_tokenizer.to_str(), special)
        positions = getattr(config, "max_position_embeddings", 0)
        length = min(_MAX_LENGTH, tokenizer.model_max_length, max(positions, 0) or _MAX_LENGTH)
        self.layout = Layout(one_way, True, length, length // 4, 0, **reading)


def fit_encoder(model: Any, vocabulary: Vocabulary) -> WordEncoder:
    """Settle the layout by trying the encoder on a packed row."""
    layout, special = vocabulary.layout, vocabulary.subwords.special
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    if isinstance(table, torch.nn.Embedding) and table.padding_idx is not None:
        first = table.padding_idx + 1  # RoBERTa's positions start after the padding id.
        length = min(layout.max_length, table.num_embeddings - first)
        layout = replace(layout, first_position=first, max_length=length)
    with quiet_transformers():
        if not packs_exactly(model, layout, special):
            notice(
                f"{model.config.model_type} encoders cannot share demonstrations between "
                "sentences, so each gets its own copy, with full attention; this is slower"
            )
            layout = replace(layout, one_way=False, packed=False)
    return WordEncoder(model, layout, special)


def poor_fit(vocabulary: Vocabulary, sentences: Sequence[Sentence]) -> str | None:
    """What shows a bad fit, if anything. Names are left out, as they split in any language."""
    subwords, sample = vocabulary.subwords, sentences[:1000]
    words = [subwords.of_word(w) for s in sample for w in s.words if w.isalpha() and w == w.lower()]
    if len(words) < _FEWEST_JUDGED:
        return None
    unknown = fmean(subwords.special.unknown in ids for ids in words)
    if (pieces := fmean(map(len, words))) <= _MOST_PIECES and unknown <= _MOST_UNKNOWN:
        return None
    return f"{unknown:.0%} of words are unknown, and a word takes {pieces:.1f} subwords"


def warn_of_poor_fit(vocabulary: Vocabulary, sentences: Sequence[Sentence]) -> None:
    if signs := poor_fit(vocabulary, sentences):
        notice(
            f"warning: the encoder's vocabulary fits this text badly ({signs}); try an encoder for "
            f"its language, or a multilingual one such as --encoder {_MULTILINGUAL}"
        )


def _first_set(*ids: int | None) -> Any:
    return next((index for index in ids if index is not None), None)
