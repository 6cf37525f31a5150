"""Running a saved BERT or RoBERTa without transformers, whose import takes half of a start."""

from pathlib import Path
from types import SimpleNamespace
from typing import cast

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch.nn import functional

from demoner.model.attention import RowAttention
from demoner.model.subwords import SpecialIds, Subwords
from demoner.runtime.storage import read_json

_CONFIG, _WEIGHTS = "config.json", "model.safetensors"
_TOKENIZER, _TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
_SPECIAL = ("cls_token", "sep_token", "unk_token", "pad_token")


def is_plain_bert(folder: Path) -> bool:
    """Whether the two classes below can stand in for transformers' own."""
    config, names = read_json(folder / _CONFIG), read_json(folder / _TOKENIZER_CONFIG)
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act") == "gelu"
        and (folder / _WEIGHTS).is_file()
        and all(isinstance(names.get(name), str) for name in _SPECIAL)
    )


class SavedTokenizer:
    def __init__(self, folder: Path) -> None:
        self._files = {
            name: (folder / name).read_bytes() for name in (_TOKENIZER, _TOKENIZER_CONFIG)
        }
        serialised, names = self._files[_TOKENIZER].decode(), read_json(folder / _TOKENIZER_CONFIG)
        index_of = Tokenizer.from_str(serialised).token_to_id
        special = SpecialIds(*(cast(int, index_of(names[name])) for name in _SPECIAL))
        self.subwords = Subwords(serialised, special)

    def save_pretrained(self, folder: Path) -> None:
        for name, content in self._files.items():
            (folder / name).write_bytes(content)


class SavedBert:
    """It tags packed rows with the same arithmetic as transformers, and cannot be trained."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self.device, self.config = device, SimpleNamespace(**read_json(folder / _CONFIG))
        self._config_file = (folder / _CONFIG).read_bytes()
        self._saved = load_file(folder / _WEIGHTS, str(device))
        # The first BERT checkpoints have other names for a norm's weights, and saving keeps them.
        self._weights = {
            name.replace(".gamma", ".weight").replace(".beta", ".bias"): item
            for name, item in self._saved.items()
        }

    def save_pretrained(self, folder: Path) -> None:
        (folder / _CONFIG).write_bytes(self._config_file)
        save_file(self._saved, folder / _WEIGHTS, {"format": "pt"})

    def __call__(
        self, *, input_ids: torch.Tensor, position_ids: torch.Tensor, row_attention: RowAttention
    ) -> SimpleNamespace:
        """From ids and positions of shape (1, subwords) to states of (1, subwords, hidden)."""
        words, types, positions = (
            self._weights[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "token_type", "position")
        )
        states = self._norm(words[input_ids] + types[0] + positions[position_ids], "embeddings")
        for number in range(self.config.num_hidden_layers):
            states = self._layer(states, f"encoder.layer.{number}", row_attention)
        return SimpleNamespace(last_hidden_state=states)

    def _layer(self, states: torch.Tensor, layer: str, attention: RowAttention) -> torch.Tensor:
        by_head = (self.config.num_attention_heads, -1)
        query, key, value = (
            self._linear(states, f"{layer}.attention.self.{name}")
            .unflatten(2, by_head)
            .transpose(1, 2)
            for name in ("query", "key", "value")
        )
        attended = attention.attend(query, key, value, None).flatten(2)
        states = self._added(states, attended, f"{layer}.attention.output")
        expanded = functional.gelu(self._linear(states, f"{layer}.intermediate.dense"))
        return self._added(states, expanded, f"{layer}.output")

    def _added(self, residual: torch.Tensor, states: torch.Tensor, part: str) -> torch.Tensor:
        return self._norm(self._linear(states, f"{part}.dense").add_(residual), part)

    def _linear(self, states: torch.Tensor, part: str) -> torch.Tensor:
        return functional.linear(states, *self._pair(part))

    def _norm(self, states: torch.Tensor, part: str) -> torch.Tensor:
        pair, epsilon = self._pair(f"{part}.LayerNorm"), self.config.layer_norm_eps
        return functional.layer_norm(states, states.shape[-1:], *pair, epsilon)

    def _pair(self, part: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self._weights[f"{part}.weight"], self._weights[f"{part}.bias"]
