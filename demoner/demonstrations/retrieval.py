"""Finding the training sentence most like the input."""

import json
from collections import ChainMap, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from demoner.demonstrations.record import Demonstration, Demonstrations
from demoner.runtime import hub
from demoner.runtime.workers import own_device
from demoner.text.sentence import Sentence

_BATCH_SENTENCES = 32
_INPUTS_AT_ONCE = 256
_MAX_LENGTH = 512


class SentenceSimilarity:
    """Cosine of sentence embeddings, pooled as the model says."""

    def __init__(self, model: str, device: torch.device) -> None:
        from sentence_transformers import SentenceTransformer

        with hub.loading(model, "retrieval model"):
            self._model = SentenceTransformer(
                model,
                device=str(device),
                model_kwargs=dict(hub.NO_KERNELS),
                config_kwargs={"return_dict": True},
            )

    def embed(self, texts: Sequence[str]) -> list[torch.Tensor]:
        """For each text, a unit vector of shape (hidden,)."""
        vectors = self._model.encode(
            list(texts), convert_to_tensor=True, normalize_embeddings=True, show_progress_bar=False
        )
        return list(vectors)

    def compare(self, inputs: list[torch.Tensor], pool: list[torch.Tensor]) -> torch.Tensor:
        """Similarities of shape (inputs, pool)."""
        return torch.stack(inputs) @ torch.stack(pool).T

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)


class BertScoreSimilarity:
    """BERTScore F1, with each sentence embedded once instead of once for each pair."""

    _LAYERS_FILE = "bertscore.json"

    def __init__(self, model: str, device: torch.device) -> None:
        from transformers import AutoConfig, AutoModel

        config = hub.load(AutoConfig, model, "retrieval model", return_dict=True)
        self.layers = self._layers_to_use(model, config.num_hidden_layers)
        hub.keep_layers(config, self.layers)
        self._device = device
        self._model = hub.load_weights(
            AutoModel, model, "retrieval model", config=config, dtype=torch.float32
        )
        self._model.to(device).eval()
        self._tokenizer = hub.load_tokenizer(model, "retrieval model")
        self._tokenizer.model_max_length = min(self._tokenizer.model_max_length, _MAX_LENGTH)

    def _layers_to_use(self, model: str, depth: int) -> int:
        from bert_score.utils import model2layers

        if (saved := Path(model, self._LAYERS_FILE)).is_file():
            return json.loads(saved.read_text())["layers"]
        name_without_owner = model.rpartition("/")[2]
        for name in (model, name_without_owner):
            if name in model2layers:
                return min(depth, model2layers[name])
        # The layers that bert-score has tuned lie about three quarters of the way up.
        return max(1, round(depth * 0.75))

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
        """Similarities of shape (inputs, pool)."""
        columns = []
        for start in range(0, len(pool), _BATCH_SENTENCES):
            batch = pool[start : start + _BATCH_SENTENCES]
            padded = torch.nn.utils.rnn.pad_sequence(batch, batch_first=True)
            lengths = torch.tensor([len(vectors) for vectors in batch], device=self._device)
            rows = [_bertscore_f1(vectors, padded, lengths) for vectors in inputs]
            columns.append(torch.stack(rows))
        return torch.cat(columns, dim=1)

    def save(self, folder: Path) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        (folder / self._LAYERS_FILE).write_text(json.dumps({"layers": self.layers}))


def _bertscore_f1(
    vectors: torch.Tensor, references: torch.Tensor, lengths: torch.Tensor
) -> torch.Tensor:
    """One text's F1 against each of a batch: (batch,).

    `vectors` is (subwords, hidden), `references` is (batch, longest, hidden) with padding, and
    `lengths` is (batch,). As in BERTScore, [CLS] and [SEP] can be a match, but are not scored.
    """
    places = torch.arange(references.shape[1], device=references.device)
    is_padding = places >= lengths[:, None]
    is_scored = (places > 0) & (places < lengths[:, None] - 1)
    cosines = references @ vectors.T  # (batch, longest, subwords)
    cosines = cosines.masked_fill(is_padding[..., None], -1)
    precision = cosines.amax(1)[:, 1:-1].mean(1)
    recall = cosines.amax(2).masked_fill(~is_scored, 0).sum(1) / is_scored.sum(1)
    f1 = 2 * precision * recall / (precision + recall)
    return f1.nan_to_num(0)


class Retriever:
    """Chooses the nearest sentence of the pool, with all its spans."""

    def __init__(self, similarity: Any, model: str, pool: Sequence[Sentence], device: str) -> None:
        self.similarity = similarity(model, own_device(device))
        self._pool = pool
        self._vectors = self.similarity.embed([sentence.text for sentence in pool])
        self._copies: dict[str, list[int]] = {}
        for index, sentence in enumerate(pool):
            self._copies.setdefault(sentence.key, []).append(index)
        texts = [sentence.text for sentence in pool]
        self._by_text = dict(zip(texts, self._vectors, strict=True))

    def scores(self, sentences: Sequence[Sentence]) -> torch.Tensor:
        """Similarities of shape (sentences, pool)."""
        texts = [sentence.text for sentence in sentences]
        new_texts = [text for text in dict.fromkeys(texts) if text not in self._by_text]
        new_vectors = self.similarity.embed(new_texts) if new_texts else []
        vectors = ChainMap(dict(zip(new_texts, new_vectors, strict=True)), self._by_text)
        return self.similarity.compare([vectors[text] for text in texts], self._vectors)

    def __call__(self, sentences: Sequence[Sentence]) -> list[Demonstrations]:
        chosen: list[Demonstrations] = []
        for start in range(0, len(sentences), _INPUTS_AT_ONCE):
            batch = sentences[start : start + _INPUTS_AT_ONCE]
            for sentence, row in zip(batch, self.scores(batch).cpu().clone(), strict=True):
                # A sentence that retrieved itself would be shown its own answer.
                row[self._copies.get(sentence.key, [])] = -torch.inf
                best = int(row.argmax())
                if row[best].isfinite():
                    chosen.append((Demonstration(self._pool[best]),))
                else:  # The pool holds nothing but the sentence itself.
                    chosen.append(())
        return chosen
