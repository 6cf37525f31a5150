"""Finding the training sentence most like the input."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from demoner.demonstrations.record import Demonstration, Demonstrations
from demoner.runtime import hub
from demoner.runtime.workers import Workers
from demoner.text.sentence import Sentence

_BATCH_SENTENCES = 32
_INPUTS_AT_ONCE = 256


class SentenceSimilarity:
    """Cosine of sentence embeddings, pooled as the model says."""

    def __init__(self, model: str, device: torch.device) -> None:
        from sentence_transformers import SentenceTransformer

        with hub.loading(model, "retrieval model"):
            options = {**hub.NO_KERNELS}
            self._model = SentenceTransformer(model, device=str(device), model_kwargs=options)

    def embed(self, texts: Sequence[str]) -> list[torch.Tensor]:
        vectors = self._model.encode(
            list(texts), convert_to_tensor=True, normalize_embeddings=True, show_progress_bar=False
        )
        return list(vectors)

    def compare(self, inputs: list[torch.Tensor], pool: list[torch.Tensor]) -> torch.Tensor:
        return torch.stack(inputs) @ torch.stack(pool).T

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)


class BertScoreSimilarity:
    """BERTScore F1, with each sentence embedded once instead of once for each pair."""

    _LAYERS_FILE = "bertscore.json"

    def __init__(self, model: str, device: torch.device) -> None:
        from bert_score.utils import model2layers
        from transformers import AutoConfig, AutoModel

        config = hub.load(AutoConfig, model, "retrieval model")
        depth = config.num_hidden_layers
        if (saved := Path(model, self._LAYERS_FILE)).is_file():
            self.layers: int = json.loads(saved.read_text())["layers"]
        else:
            # bert-score's tuned layers lie about three quarters of the way up.
            guess = model2layers.get(model.rpartition("/")[2], max(1, round(depth * 0.75)))
            self.layers = min(depth, model2layers.get(model, guess))
        hub.keep_layers(config, self.layers)
        self._device = device
        self._model = hub.load_weights(
            AutoModel, model, "retrieval model", config=config, dtype=torch.float32
        )
        self._model.to(device).eval()
        self._tokenizer = hub.load_tokenizer(model, "retrieval model")
        self._tokenizer.model_max_length = min(self._tokenizer.model_max_length, 512)

    def embed(self, texts: Sequence[str]) -> list[torch.Tensor]:
        """For each text, unit vectors of shape (subwords, hidden), both special tokens included."""
        from bert_score.utils import get_bert_embedding

        vectors: dict[int, torch.Tensor] = {}
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(order), _BATCH_SENTENCES):
            batch = order[start : start + _BATCH_SENTENCES]
            states, mask, _ = get_bert_embedding(
                [texts[index].strip() or "." for index in batch],  # It fails on a blank string.
                self._model,
                self._tokenizer,
                defaultdict(float),
                device=self._device,
            )
            for index, state, length in zip(batch, states, mask.sum(1), strict=True):
                vectors[index] = torch.nn.functional.normalize(state[:length], dim=-1)
        return [vectors[index] for index in range(len(texts))]

    def compare(self, inputs: list[torch.Tensor], pool: list[torch.Tensor]) -> torch.Tensor:
        columns = []
        for start in range(0, len(pool), _BATCH_SENTENCES):
            batch = pool[start : start + _BATCH_SENTENCES]
            padded = torch.nn.utils.rnn.pad_sequence(batch, batch_first=True)
            lengths = torch.tensor([len(item) for item in batch], device=self._device)[:, None]
            places = torch.arange(padded.shape[1], device=self._device)
            # As in BERTScore, [CLS] and [SEP] can be a word's best match, but are not scored.
            counted = (places > 0) & (places < lengths - 1)
            rows = []
            for vectors in inputs:
                cosines = (padded @ vectors.T).masked_fill((places >= lengths)[..., None], -1)
                precision = cosines.amax(1)[:, 1:-1].mean(1)
                recall = (cosines.amax(2) * counted).sum(1) / counted.sum(1)
                rows.append((2 * precision * recall / (precision + recall)).nan_to_num(0))
            columns.append(torch.stack(rows))
        return torch.cat(columns, dim=1)

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        (folder / self._LAYERS_FILE).write_text(json.dumps({"layers": self.layers}))


class Retriever:
    """Chooses the nearest sentence of the pool, with all its spans."""

    def __init__(self, similarity: Any, model: str, pool: Sequence[Sentence], device: str) -> None:
        self.similarity = similarity(model, Workers(device).device)
        self._pool = pool
        self._vectors = self.similarity.embed([sentence.text for sentence in pool])
        self._copies: dict[str, list[int]] = {}
        for index, sentence in enumerate(pool):
            self._copies.setdefault(sentence.key, []).append(index)
        self._by_text = {
            item.text: vector for item, vector in zip(pool, self._vectors, strict=True)
        }

    def scores(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        """Similarities of shape (sentences, pool)."""
        new = list(dict.fromkeys(item.text for item in sentences if item.text not in self._by_text))
        fresh = dict(zip(new, self.similarity.embed(new) if new else [], strict=True))
        vectors = [fresh.get(item.text, self._by_text.get(item.text)) for item in sentences]
        return self.similarity.compare(vectors, self._vectors)

    def __call__(self, sentences: Sequence[Sentence]) -> list[Demonstrations]:
        chosen: list[Demonstrations] = []
        for start in range(0, len(sentences), _INPUTS_AT_ONCE):
            batch = sentences[start : start + _INPUTS_AT_ONCE]
            for sentence, row in zip(batch, self.scores(batch).cpu().clone(), strict=True):
                # A sentence that retrieved itself would be shown its own answer.
                row[self._copies.get(sentence.key, [])] = -torch.inf
                best = int(row.argmax())
                chosen.append((Demonstration(self._pool[best]),) if row[best].isfinite() else ())
        return chosen
