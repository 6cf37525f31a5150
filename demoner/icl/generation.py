"""Generating a batch of answers while computing their prompts' shared prefix once."""

from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any

import torch
from transformers import DynamicCache

from demoner.icl.requests import Request
from demoner.runtime.hub import quiet_transformers

# A prompt's token ids, and how to continue it.
Continuation = tuple[list[int], Request]

_SHARED = -1
_TOKENS_AT_ONCE = 512


def _common_length(sequences: Sequence[Sequence[int]]) -> int:
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))


class SharedPrefixGenerator:
    """The whole batch lives in one row of one cache.

    A mask lets each token see the prefix and its own sequence, so the prefix is never copied,
    and what the next batch shares of it is kept.
    """

    def __init__(self, model: Any, stops: Collection[int]) -> None:
        self._model, self._stops = model, stops
        self._cache = DynamicCache()
        self._prefix: list[int] = []
        self._owners: list[int] = []  # For each cached token, its sequence or _SHARED.

    @torch.no_grad()
    def generate(self, batch: Sequence[Continuation]) -> list[list[int]]:
        """Each job's new tokens, with the token that ended them, if one did."""
        logits = dict(enumerate(self.read([prompt for prompt, _ in batch])))
        dice = [torch.Generator().manual_seed(request.seed or 0) for _, request in batch]
        answers: list[list[int]] = [[] for _ in batch]
        while logits:
            step = []
            for owner, scores in logits.items():
                prompt, request = batch[owner]
                answers[owner].append(token := _pick(scores, request.temperature, dice[owner]))
                if token not in self._stops and len(answers[owner]) < request.max_tokens:
                    step.append((token, len(prompt) + len(answers[owner]) - 1, owner))
            found = self._feed(step, range(len(step)))
            logits = {owner: scores for (_, _, owner), scores in zip(step, found, strict=True)}
        return answers

    @torch.no_grad()
    def read(self, prompts: Sequence[list[int]]) -> list[torch.Tensor]:
        """The scores of the token after each prompt."""
        prefix = prompts[0][: _common_length([prompt[:-1] for prompt in prompts])]
        kept = _common_length([prefix, self._prefix])
        self._prefix = prefix[:kept]  # Stays true if we are interrupted below.
        for layer in self._cache.layers:
            layer.crop(kept - layer.get_seq_length())
        del self._owners[kept:]
        tokens = [(prefix[at], at, _SHARED) for at in range(kept, len(prefix))]
        ends = []
        for owner, prompt in enumerate(prompts):
            tokens += [(prompt[at], at, owner) for at in range(len(prefix), len(prompt))]
            ends.append(len(tokens) - 1)
        logits = self._feed(tokens, ends)
        self._prefix = prefix
        return logits

    def _feed(
        self, tokens: Sequence[tuple[int, int, int]], wanted: Sequence[int]
    ) -> list[torch.Tensor]:
        """Cache (id, position, owner) tokens, and give the scores after the `wanted`."""
        model, found = self._model, []
        for start in range(0, len(tokens), _TOKENS_AT_ONCE):
            ids, positions, owners = zip(*tokens[start : start + _TOKENS_AT_ONCE], strict=True)
            self._owners += owners
            keys = torch.tensor(self._owners)
            sees = (keys == _SHARED) | (keys == torch.tensor(owners)[:, None])
            sees = sees.tril(len(keys) - len(ids))
            # The mask is added to the scores, since eager attention misreads a boolean one.
            mask = torch.where(sees, 0.0, torch.finfo(model.dtype).min).to(model.dtype)
            here = [at - start for at in wanted if start <= at < start + len(ids)]
            logits = model(
                input_ids=torch.tensor([ids], device=model.device),
                position_ids=torch.tensor([positions], device=model.device),
                attention_mask=mask[None, None].to(model.device),
                cache=self._cache,
                use_cache=True,
                logits_to_keep=torch.tensor(here or [0], device=model.device),
            ).logits[0]
            found += list(logits[: len(here)].float().cpu())
        return found


def _pick(scores: torch.Tensor, temperature: float, dice: torch.Generator) -> int:
    if not temperature:
        return int(scores.argmax())
    return int(torch.multinomial((scores / temperature).softmax(0), 1, generator=dice))


@torch.no_grad()
def shares_prefixes(model: Any) -> bool:
    """Whether one masked row gives what the model gives for each prompt alone."""
    config = model.config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ["full_attention"])
    if kinds != {"full_attention"} or getattr(config, "sliding_window", None):
        return False  # A mask of our own would switch a sliding window off.
    prompts = [[10, 11, 12, 13, 14, 15, 16], [10, 11, 17, 18]]
    alone = model(torch.tensor(prompts[1:], device=model.device)).logits[0, -1].float().cpu()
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
    request, width = batch[0][1], max(len(prompt) for prompt, _ in batch)
    padding = min(stops, default=0)
    rows = [[padding] * (width - len(prompt)) + prompt for prompt, _ in batch]
    mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt, _ in batch]
    sampling = {"temperature": request.temperature, "top_k": 0, "top_p": 1.0}
    torch.manual_seed(request.seed or 0)
    with quiet_transformers():
        output = model.generate(
            input_ids=torch.tensor(rows, device=model.device),
            attention_mask=torch.tensor(mask, device=model.device),
            max_new_tokens=request.max_tokens,
            eos_token_id=list(stops) or None,
            pad_token_id=padding,
            repetition_penalty=1.0,
            do_sample=bool(request.temperature),
            **(sampling if request.temperature else {}),
        )
    answers = output[:, width:].tolist()
    ends = [
        next((at for at, token in enumerate(row) if token in stops), len(row)) for row in answers
    ]
    return [row[: end + 1] for row, end in zip(answers, ends, strict=True)]
