"""A Hugging Face chat model on this machine."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers

from demoner.errors import DemonerError
from demoner.icl.generation import SharedPrefixGenerator, plain_generate, shares_prefixes
from demoner.icl.requests import Reply, Request
from demoner.runtime.hub import load_tokenizer, load_weights
from demoner.runtime.reporting import notice
from demoner.runtime.workers import Workers, attention_for_any_shape

_PRECISIONS = {torch.float32: "fp32", torch.bfloat16: "bf16", torch.float16: "fp16"}


def _stop_tokens(model: Any, tokenizer: Any) -> set[int]:
    configured = model.generation_config.eos_token_id
    if not isinstance(configured, list):
        configured = [configured]
    return {token for token in (tokenizer.eos_token_id, *configured) if token is not None}


class LocalModel:
    def __init__(
        self, name: str, batch_size: int, device: str = "auto", *, share_prefix: bool = True
    ) -> None:
        self._name = name
        self._batch_size = batch_size
        self._tokenizer = load_tokenizer(name, "language model")
        if not self._tokenizer.chat_template:
            raise DemonerError(f"{name} has no chat template; choose an instruction-tuned model")
        workers = Workers(device).alone()
        dtype = torch.float32 if workers.device.type == "cpu" else "auto"
        model = load_weights(transformers.AutoModelForCausalLM, name, "language model", dtype=dtype)
        model.config.return_dict = True  # Some configs ask for tuples, which have no `logits`.
        self._model = model.to(workers.device).eval()
        notice(f"running {name} on {workers.describe()} in {_PRECISIONS.get(model.dtype)}")
        self._stops = _stop_tokens(model, self._tokenizer)
        self._generator = None
        if share_prefix and shares_prefixes(model):
            self._generator = SharedPrefixGenerator(model, self._stops)
        elif share_prefix:
            notice(f"{name} cannot share a prompt's prefix between sentences, so it will be slower")

    def __call__(self, requests: Sequence[Request]) -> Iterator[tuple[int, Reply]]:
        prompts = [self._ids(request) for request in requests]
        # Sorting brings the prompts that share a prefix into one batch.
        order = sorted(range(len(prompts)), key=lambda index: prompts[index])
        for start in range(0, len(order), self._batch_size):
            batch = order[start : start + self._batch_size]
            jobs = [(prompts[index], requests[index]) for index in batch]
            with attention_for_any_shape():
                if self._generator:
                    answers = self._generator.generate(jobs)
                else:
                    answers = plain_generate(self._model, self._stops, jobs)
            for index, tokens in zip(batch, answers, strict=True):
                is_cut_off = tokens[-1] not in self._stops
                text = self._tokenizer.decode(tokens, skip_special_tokens=True)
                # Some chat templates open the reasoning themselves, at the end of the prompt.
                if self._tokenizer.decode(prompts[index][-8:]).rstrip().endswith("<think>"):
                    text = f"<think>{text}"
                yield index, Reply(text, len(prompts[index]), is_cut_off)

    def _ids(self, request: Request) -> list[int]:
        messages = [
            {**item, "content": self._without_markers(item["content"])} for item in request.messages
        ]
        text = self._tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True
        )
        ids: list[int] = self._tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
        config: Any = self._model.config.get_text_config()
        limit = getattr(config, "max_position_embeddings", None)
        if limit and len(ids) + request.max_tokens > limit:
            raise DemonerError(
                f"a prompt of {len(ids):,} tokens and an answer of {request.max_tokens:,} are past "
                f"the context of {self._name} ({limit:,}); lower --shots, --partitions or "
                "--max-tokens"
            )
        return ids

    def _without_markers(self, text: str) -> str:
        """A space breaks up any of the chat's own markers that the user's text spells."""
        for marker in self._tokenizer.added_tokens_decoder.values():
            if marker.special:
                text = text.replace(marker.content, f"{marker.content[0]} {marker.content[1:]}")
        return text.encode(errors="replace").decode()
