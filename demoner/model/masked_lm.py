"""Asking a pretrained masked language model what a mention is: "… X … . X is a [MASK] ." """

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
import transformers

from demoner.errors import DemonerError
from demoner.model.decoding import Array
from demoner.model.encoder import padded_inputs
from demoner.model.pretrained import Vocabulary, load_config
from demoner.model.recasing import recased_ids
from demoner.model.subwords import Ids
from demoner.runtime.hub import load_weights
from demoner.text.sentence import Sentence, Span

Mention = tuple[Sentence, Span]

_WORDS_EACH_SIDE = 5
_MOST_CONTEXT_SUBWORDS = 36
_MOST_NAME_SUBWORDS = 16
_QUESTIONS_AT_ONCE = 32


class MaskedLM:
    def __init__(self, name: str, device: torch.device) -> None:
        vocabulary = Vocabulary(name, one_way=False)
        self._tokenizer = vocabulary.tokenizer
        self._subwords = vocabulary.subwords
        model, loading_info = load_weights(
            transformers.AutoModelForMaskedLM,
            name,
            config=load_config(name),
            dtype=torch.float32,
            output_loading_info=True,
        )
        if loading_info["missing_keys"] or self._tokenizer.mask_token_id is None:
            raise DemonerError(
                f"--retype needs an encoder with its masked-word head, and {name!r} has none"
            )
        self._model = model.to(device).eval()
        self._decoder = model.get_output_embeddings()

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def word_vector(self, words: str) -> Array:
        """(hidden,): the direction in which an answer must point to be these words."""
        ids = list(self._subwords.of_words(words.split()))
        vectors = self._decoder.weight[ids].detach()
        return vectors.mean(0).cpu().numpy()

    def answers(self, mentions: Sequence[Mention]) -> Array:
        """(mentions, hidden): the state from which the model would choose the masked word."""
        questions = [self._question(sentence, span) for sentence, span in mentions]
        distinct = sorted(dict.fromkeys(questions), key=len)
        states: dict[Ids, Array] = {}
        for start in range(0, len(distinct), _QUESTIONS_AT_ONCE):
            batch = distinct[start : start + _QUESTIONS_AT_ONCE]
            states.update(zip(batch, self._masked_states(batch), strict=True))
        return np.stack([states[question] for question in questions])

    def _question(self, sentence: Sentence, span: Span) -> Ids:
        subwords = self._subwords
        first = max(0, span.start - _WORDS_EACH_SIDE)
        context_words = recased_ids(sentence.words[first : span.end + _WORDS_EACH_SIDE], subwords)
        name_words = context_words[span.start - first : span.end - first]
        context = list(chain(*context_words))[:_MOST_CONTEXT_SUBWORDS]
        name = list(chain(*name_words))[:_MOST_NAME_SUBWORDS]
        stop = subwords.of_word(".")
        question = (*name, *subwords.of_words(["is", "a"]), self._tokenizer.mask_token_id, *stop)
        return (subwords.special.start, *context, *stop, *question, subwords.special.separator)

    @torch.no_grad()
    def _masked_states(self, questions: Sequence[Ids]) -> Array:
        """(questions, hidden)"""
        inputs = padded_inputs(questions, self._subwords.special.padding, self._model.device)
        is_masked = inputs["input_ids"] == self._tokenizer.mask_token_id
        states = []

        def keep_masked(_: torch.nn.Module, decoder_inputs: tuple[torch.Tensor]) -> torch.Tensor:
            """The decoder gets only these states, since scoring the whole vocabulary is slow."""
            states.append(decoder_inputs[0][is_masked])
            return states[0]

        with self._decoder.register_forward_pre_hook(keep_masked):
            self._model(**inputs)
        return states[0].cpu().numpy()
