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
_MOST_UNKNOWN_SHARE = 0.05
# English takes 1.0 to 1.5 of an English vocabulary's subwords a word, and Spanish takes 2.
_MOST_SUBWORDS_A_WORD = 1.8
_FEWEST_WORDS_TO_JUDGE = 20
_MOST_SENTENCES_TO_JUDGE = 1000
_MULTILINGUAL = "bert-base-multilingual-cased"


def load_config(name: str) -> Any:
    config = load(transformers.AutoConfig, name)
    config.return_dict = True  # Some configs ask for tuples, and we read outputs by name.
    return config


def load_model(name: str, dropout: float | None = None, drop_layers: float = 0.0) -> Any:
    """`dropout` replaces each of the encoder's rates. `drop_layers` is a share, from the top."""
    config = load_config(name)
    if config.is_encoder_decoder:
        raise DemonerError(f"{name!r} is an encoder-decoder model; choose an encoder, like BERT")
    if dropout is not None:
        for key, value in config.to_dict().items():
            if "dropout" in key and isinstance(value, float):
                setattr(config, key, dropout)
    layers = getattr(config, "num_hidden_layers", 0)
    dropped = int(drop_layers * layers)
    if dropped:
        keep_layers(config, layers - dropped)
    model = load_weights(transformers.AutoModel, name, config=config, dtype=torch.float32)
    if "add_pooling_layer" in inspect.signature(type(model)).parameters:
        model.pooler = None  # It sums up a whole sentence, which tagging never needs.
    return model


class Vocabulary:
    """What is known of an encoder before its weights are read."""

    def __init__(self, name: str, *, one_way: bool, **reading: bool) -> None:
        """`reading` has the layout's options for how words are read."""
        config = load_config(name)
        self.tokenizer = load_tokenizer(name)
        special = _special_ids(self.tokenizer, name)
        self.subwords = Subwords(self.tokenizer.backend_tokenizer.to_str(), special)
        length = min(_MAX_LENGTH, self.tokenizer.model_max_length)
        positions = getattr(config, "max_position_embeddings", 0)
        if positions > 0:  # An encoder with no limit may give -1.
            length = min(length, positions)
        self.layout = Layout(
            one_way=one_way,
            packed=True,
            max_length=length,
            input_length=length // 4,
            first_position=0,
            **reading,
        )


def _special_ids(tokenizer: Any, name: str) -> SpecialIds:
    start = _first_given(tokenizer.cls_token_id, tokenizer.bos_token_id, tokenizer.eos_token_id)
    separator = _first_given(tokenizer.sep_token_id, tokenizer.eos_token_id)
    if start is None or separator is None or not hasattr(tokenizer, "backend_tokenizer"):
        raise DemonerError(f"{name!r} has no fast tokenizer with start and separator tokens")
    padding = _first_given(tokenizer.pad_token_id, separator)
    unknown = _first_given(tokenizer.unk_token_id, padding)
    return SpecialIds(start, separator, unknown, padding)


def _first_given(*ids: int | None) -> Any:
    return next((index for index in ids if index is not None), None)


def fit_encoder(model: Any, vocabulary: Vocabulary) -> WordEncoder:
    """Settle the layout by trying the encoder on a packed row."""
    layout = vocabulary.layout
    special = vocabulary.subwords.special
    embeddings = getattr(model, "embeddings", None)
    positions = getattr(embeddings, "position_embeddings", None)
    if isinstance(positions, torch.nn.Embedding) and positions.padding_idx is not None:
        first = positions.padding_idx + 1  # RoBERTa's positions start after the padding id.
        length = min(layout.max_length, positions.num_embeddings - first)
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
    """The signs that the vocabulary was not made for this text, if there are any."""
    subwords = vocabulary.subwords
    # Capitalised words are left out, since names are cut into pieces in any language.
    words = [
        subwords.of_word(word)
        for sentence in sentences[:_MOST_SENTENCES_TO_JUDGE]
        for word in sentence.words
        if word.isalpha() and word == word.lower()
    ]
    if len(words) < _FEWEST_WORDS_TO_JUDGE:
        return None
    unknown_share = fmean(subwords.special.unknown in ids for ids in words)
    subwords_a_word = fmean(len(ids) for ids in words)
    if subwords_a_word <= _MOST_SUBWORDS_A_WORD and unknown_share <= _MOST_UNKNOWN_SHARE:
        return None
    return (
        f"{unknown_share:.0%} of words are unknown, and a word takes {subwords_a_word:.1f} subwords"
    )


def warn_of_poor_fit(vocabulary: Vocabulary, sentences: Sequence[Sentence]) -> None:
    if signs := poor_fit(vocabulary, sentences):
        notice(
            f"warning: the encoder's vocabulary fits this text badly ({signs}); try an encoder for "
            f"its language, or a multilingual one such as --encoder {_MULTILINGUAL}"
        )
