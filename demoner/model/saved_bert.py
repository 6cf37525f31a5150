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

_CONFIG = "config.json"
_WEIGHTS = "model.safetensors"
_TOKENIZER = "tokenizer.json"
_TOKENIZER_CONFIG = "tokenizer_config.json"
_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
_SPECIAL = ("cls_token", "sep_token", "unk_token", "pad_token")


def is_plain_bert(folder: Path) -> bool:
    """Whether the two classes below can stand in for transformers' own."""
    config = read_json(folder / _CONFIG)
    tokenizer_config = read_json(folder / _TOKENIZER_CONFIG)
    return (
        config.get("model_type") in _FAMILIES
        and config.get("hidden_act") == "gelu"
        and (folder / _WEIGHTS).is_file()
        and all(isinstance(tokenizer_config.get(name), str) for name in _SPECIAL)
    )


class SavedTokenizer:
    def __init__(self, folder: Path) -> None:
        self._files = {
            name: (folder / name).read_bytes() for name in (_TOKENIZER, _TOKENIZER_CONFIG)
        }
        serialised = self._files[_TOKENIZER].decode()
        tokenizer = Tokenizer.from_str(serialised)
        config = read_json(folder / _TOKENIZER_CONFIG)
        special_ids = [cast(int, tokenizer.token_to_id(config[name])) for name in _SPECIAL]
        self.subwords = Subwords(serialised, SpecialIds(*special_ids))

    def save_pretrained(self, folder: Path) -> None:
        for name, content in self._files.items():
            (folder / name).write_bytes(content)


class SavedBert:
    """It tags packed rows with the same arithmetic as transformers, and cannot be trained."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        self.device = device
        self.config = SimpleNamespace(**read_json(folder / _CONFIG))
        self._config_file = (folder / _CONFIG).read_bytes()
        self._saved = load_file(folder / _WEIGHTS, str(device))
        # The first BERT checkpoints have other names for a norm's weights, and saving keeps them.
        self._weights = {
            name.replace(".gamma", ".weight").replace(".beta", ".bias"): weight
            for name, weight in self._saved.items()
        }

    def save_pretrained(self, folder: Path) -> None:
        (folder / _CONFIG).write_bytes(self._config_file)
        save_file(self._saved, folder / _WEIGHTS, {"format": "pt"})

    def __call__(
        self, *, input_ids: torch.Tensor, position_ids: torch.Tensor, row_attention: RowAttention
    ) -> SimpleNamespace:
        """From ids and positions of shape (1, subwords) to states of (1, subwords, hidden)."""
        states = (
            self._weights["embeddings.word_embeddings.weight"][input_ids]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
            + self._weights["embeddings.position_embeddings.weight"][position_ids]
        )
        states = self._norm(states, "embeddings")
        for number in range(self.config.num_hidden_layers):
            states = self._layer(states, f"encoder.layer.{number}", row_attention)
        return SimpleNamespace(last_hidden_state=states)

    def _layer(self, states: torch.Tensor, layer: str, attention: RowAttention) -> torch.Tensor:
        query = self._by_head(states, f"{layer}.attention.self.query")
        key = self._by_head(states, f"{layer}.attention.self.key")
        value = self._by_head(states, f"{layer}.attention.self.value")
        attended = attention.attend(query, key, value, sliding_window=None).flatten(2)
        states = self._add_and_norm(states, attended, f"{layer}.attention.output")
        expanded = functional.gelu(self._linear(states, f"{layer}.intermediate.dense"))
        return self._add_and_norm(states, expanded, f"{layer}.output")

    def _by_head(self, states: torch.Tensor, part: str) -> torch.Tensor:
        """From (1, subwords, hidden) to their projection, (1, heads, subwords, head size)."""
        projected = self._linear(states, part)
        return projected.unflatten(2, (self.config.num_attention_heads, -1)).transpose(1, 2)

    def _add_and_norm(
        self, residual: torch.Tensor, states: torch.Tensor, part: str
    ) -> torch.Tensor:
        projected = self._linear(states, f"{part}.dense")
        return self._norm(projected.add_(residual), part)

    def _linear(self, states: torch.Tensor, part: str) -> torch.Tensor:
        return functional.linear(states, *self._weight_and_bias(part))

    def _norm(self, states: torch.Tensor, part: str) -> torch.Tensor:
        weight, bias = self._weight_and_bias(f"{part}.LayerNorm")
        epsilon = self.config.layer_norm_eps
        return functional.layer_norm(states, states.shape[-1:], weight, bias, epsilon)

    def _weight_and_bias(self, part: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self._weights[f"{part}.weight"], self._weights[f"{part}.bias"]
