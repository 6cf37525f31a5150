"""Generating a batch of answers while computing their prompts' shared prefix once."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache

from demoner.icl.requests import Request
from demoner.runtime.hub import quiet_transformers

# A prompt's token ids, and how to continue it.
Continuation = tuple[list[int], Request]

_SHARED = -1
_TOKENS_AT_ONCE = 512


class _Token(NamedTuple):
    """`sequence` is the index in the batch of the prompt that it belongs to, or _SHARED."""

    id: int
    position: int
    sequence: int


def _common_length(sequences: Sequence[Sequence[int]]) -> int:
    length = 0
    for column in zip(*sequences, strict=False):
        if len(set(column)) > 1:
            break
        length += 1
    return length


class SharedPrefixGenerator:
    """The whole batch lives in one row of one key-value cache.

    A mask lets each token see the prefix and its own sequence, so the prefix is never copied,
    and what the next batch shares of it is kept.
    """

    def __init__(self, model: Any, stops: Collection[int]) -> None:
        self._model = model
        self._stops = stops
        self._cache = DynamicCache()
        self._prefix: list[int] = []
        self._cached_sequences: list[int] = []  # The `sequence` of each token in the cache.

    @torch.no_grad()
    def generate(self, batch: Sequence[Continuation]) -> list[list[int]]:
        """Each prompt's new tokens, with the token that ended them, if one did."""
        next_logits = dict(enumerate(self.read([prompt for prompt, _ in batch])))
        generators = [torch.Generator().manual_seed(request.seed or 0) for _, request in batch]
        answers: list[list[int]] = [[] for _ in batch]
        while next_logits:
            step = []
            for sequence, logits in next_logits.items():
                prompt, request = batch[sequence]
                answer = answers[sequence]
                token_id = _next_token(logits, request.temperature, generators[sequence])
                position = len(prompt) + len(answer)
                answer.append(token_id)
                if token_id not in self._stops and len(answer) < request.max_tokens:
                    step.append(_Token(token_id, position, sequence))
            unfinished = [token.sequence for token in step]
            next_logits = dict(zip(unfinished, self._feed(step, range(len(step))), strict=True))
        return answers

    @torch.no_grad()
    def read(self, prompts: Sequence[list[int]]) -> list[torch.Tensor]:
        """The logits of the token after each prompt, each of shape (vocabulary,)."""
        # Each prompt keeps at least its last token, which gives its logits.
        prefix = prompts[0][: _common_length([prompt[:-1] for prompt in prompts])]
        kept = _common_length([prefix, self._prefix])
        self._prefix = prefix[:kept]  # This stays true if we are interrupted below.
        for layer in self._cache.layers:
            layer.crop(kept - layer.get_seq_length())
        del self._cached_sequences[kept:]
        tokens = [_Token(prefix[at], at, _SHARED) for at in range(kept, len(prefix))]
        last_tokens = []
        for sequence, prompt in enumerate(prompts):
            tokens += [_Token(prompt[at], at, sequence) for at in range(len(prefix), len(prompt))]
            last_tokens.append(len(tokens) - 1)
        logits = self._feed(tokens, last_tokens)
        self._prefix = prefix
        return logits

    def _feed(self, tokens: Sequence[_Token], wanted: Sequence[int]) -> list[torch.Tensor]:
        """Add the tokens to the cache, and give the logits after those at the `wanted` indices."""
        device = self._model.device
        found = []
        for start in range(0, len(tokens), _TOKENS_AT_ONCE):
            chunk = tokens[start : start + _TOKENS_AT_ONCE]
            self._cached_sequences += [token.sequence for token in chunk]
            wanted_here = [at - start for at in wanted if start <= at < start + len(chunk)]
            output = self._model(
                input_ids=torch.tensor([[token.id for token in chunk]], device=device),
                position_ids=torch.tensor([[token.position for token in chunk]], device=device),
                attention_mask=self._attention_mask(len(chunk)).to(device),
                cache=self._cache,
                use_cache=True,
                logits_to_keep=torch.tensor(wanted_here or [0], device=device),
            )
            logits = output.logits[0, : len(wanted_here)]
            found += list(logits.float().cpu())
        return found

    def _attention_mask(self, new_tokens: int) -> torch.Tensor:
        """Shape (1, 1, new tokens, all tokens). The new tokens are the last in the cache."""
        keys = torch.tensor(self._cached_sequences)
        queries = keys[-new_tokens:, None]
        is_visible = (keys == _SHARED) | (keys == queries)
        is_visible = is_visible.tril(len(keys) - new_tokens)
        # The mask is added to the scores, since eager attention misreads a boolean one.
        dtype = self._model.dtype
        mask = torch.where(is_visible, 0.0, torch.finfo(dtype).min).to(dtype)
        return mask[None, None]


def _next_token(logits: torch.Tensor, temperature: float, generator: torch.Generator) -> int:
    if not temperature:
        return int(logits.argmax())
    probabilities = (logits / temperature).softmax(0)
    return int(torch.multinomial(probabilities, 1, generator=generator))


@torch.no_grad()
def shares_prefixes(model: Any) -> bool:
    """Whether one masked row gives what the model gives for each prompt alone."""
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ["full_attention"])
    if kinds != {"full_attention"} or getattr(config, "sliding_window", None):
        return False  # A mask of our own would switch a sliding window off.
    prompts = [[10, 11, 12, 13, 14, 15, 16], [10, 11, 17, 18]]
    output = model(torch.tensor(prompts[1:], device=model.device))
    alone = output.logits[0, -1].float().cpu()
    try:
        with quiet_transformers():
            generator = SharedPrefixGenerator(model, ())
            generator.read([prompts[0], prompts[0][:3]])
            together = generator.read(prompts)[1]
    except (TypeError, ValueError, RuntimeError, IndexError, AttributeError):
        return False
    tolerance = 1e-3 if model.dtype == torch.float32 else 0.05
    return bool((together - alone).norm() <= tolerance * alone.norm())


@torch.no_grad()
def plain_generate(
    model: Any, stops: Collection[int], batch: Sequence[Continuation]
) -> list[list[int]]:
    """Padded rows through transformers' own loop. A batch's requests sample alike."""
    _, request = batch[0]
    prompts = [prompt for prompt, _ in batch]
    width = max(map(len, prompts))
    padding = min(stops, default=0)
    rows = [[padding] * (width - len(prompt)) + prompt for prompt in prompts]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
    sampling: dict[str, Any] = {"do_sample": False}
    if request.temperature:
        sampling = {"do_sample": True, "temperature": request.temperature, "top_k": 0, "top_p": 1.0}
    torch.manual_seed(request.seed or 0)
    with quiet_transformers():
        output = model.generate(
            input_ids=torch.tensor(rows, device=model.device),
            attention_mask=torch.tensor(mask, device=model.device),
            max_new_tokens=request.max_tokens,
            eos_token_id=list(stops) or None,
            pad_token_id=padding,
            repetition_penalty=1.0,
            **sampling,
        )
    return [_through_first_stop(row, stops) for row in output[:, width:].tolist()]


def _through_first_stop(tokens: list[int], stops: Collection[int]) -> list[int]:
    for index, token in enumerate(tokens):
        if token in stops:
            return tokens[: index + 1]
    return tokens
