"""Asking a pretrained masked language model what a mention is: "… X … . X is a [MASK] ." """

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import transformers

from demoner.errors import DemonerError
from demoner.model.decoding import Array
from demoner.model.pretrained import Vocabulary
from demoner.model.recasing import recased_ids
from demoner.model.subwords import Ids
from demoner.runtime.hub import load_weights
from demoner.text.sentence import Sentence, Span

Mention = tuple[Sentence, Span]

_WORDS_EACH_SIDE = 5
_LONGEST_CONTEXT, _LONGEST_NAME = 36, 16  # In subwords.
_QUESTIONS_AT_ONCE = 32


class MaskedLM:
    def __init__(self, name: str, device: torch.device) -> None:
        vocabulary = Vocabulary(name, one_way=False)
        self._tokenizer, self._subwords = vocabulary.tokenizer, vocabulary.subwords
        model, found = load_weights(
            transformers.AutoModelForMaskedLM, name, dtype=torch.float32, output_loading_info=True
        )
        if found["missing_keys"] or self._tokenizer.mask_token_id is None:
            raise DemonerError(
                f"--retype needs an encoder with its masked-word head, and {name!r} has none"
            )
        self._model, self._decoder = model.to(device).eval(), model.get_output_embeddings()

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def word_vector(self, words: str) -> Array:
        """(hidden,): the direction in which an answer must point to be these words."""
        ids = list(self._subwords.of_words(words.split()))
        return self._decoder.weight[ids].mean(0).detach().cpu().numpy()

    def answers(self, mentions: Sequence[Mention]) -> Array:
        """(mentions, hidden): the state from which the model would choose the masked word."""
        questions = [self._question(*mention) for mention in mentions]
        distinct = sorted(dict.fromkeys(questions), key=len)
        found: dict[Ids, Array] = {}
        for start in range(0, len(distinct), _QUESTIONS_AT_ONCE):
            batch = distinct[start : start + _QUESTIONS_AT_ONCE]
            found.update(zip(batch, self._masked_states(batch), strict=True))
        return np.stack([found[question] for question in questions])

    def _question(self, sentence: Sentence, span: Span) -> Ids:
        subwords, special = self._subwords, self._subwords.special
        first = max(0, span.start - _WORDS_EACH_SIDE)
        around = recased_ids(sentence.words[first : span.end + _WORDS_EACH_SIDE], subwords)
        context, stop = sum(around, ())[:_LONGEST_CONTEXT], subwords.of_word(".")
        name = sum(around[span.start - first : span.end - first], ())[:_LONGEST_NAME]
        asked = (*name, *subwords.of_words(["is", "a"]), self._tokenizer.mask_token_id, *stop)
        return (special.start, *context, *stop, *asked, special.separator)

    @torch.no_grad()
    def _masked_states(self, questions: Sequence[Ids]) -> Array:
        pad, device = torch.nn.utils.rnn.pad_sequence, self._model.device
        rows = [torch.tensor(question, device=device) for question in questions]
        ids = pad(rows, True, self._subwords.special.padding)
        states = []

        def keep_masked(_: torch.nn.Module, inputs: tuple[torch.Tensor]) -> torch.Tensor:
            """This also spares the model scoring its whole vocabulary at every other subword."""
            states.append(inputs[0][ids == self._tokenizer.mask_token_id])
            return states[0]

        with self._decoder.register_forward_pre_hook(keep_masked):
            self._model(input_ids=ids, attention_mask=pad([*map(torch.ones_like, rows)], True))
        return states[0].cpu().numpy()
