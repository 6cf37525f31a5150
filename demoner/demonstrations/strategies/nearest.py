from pathlib import Path
from typing import Any

from demoner.demonstrations.record import Chooser
from demoner.demonstrations.strategies.base import PerInputStrategy, Pool
from demoner.settings import DemoSettings


class Sbert(PerInputStrategy):
    """The sentence with the nearest embedding, never the input itself, with all its spans."""

    title = "SBERT retrieval"
    own_settings, refused_templates, needs_text = ("retrieval_model",), ("no-context",), True
    similarity, default_model = "SentenceSimilarity", "sentence-transformers/all-MiniLM-L6-v2"

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        from demoner.demonstrations import retrieval  # It imports torch, which takes seconds.

        model = settings.retrieval_model or self.default_model
        return retrieval.Retriever(
            getattr(retrieval, self.similarity), model, pool, settings.device
        )

    def save(self, chooser: Any, folder: Path) -> None:
        chooser.similarity.save(folder / "retriever")

    def restore(self, pool: Pool, settings: DemoSettings, folder: Path) -> Chooser:
        stored = {"retrieval_model": str(folder / "retriever")}
        return self.chooser(pool, settings.model_copy(update=stored))


class BertScore(Sbert):
    """The same, by BERTScore F1."""

    title = "BERTScore retrieval"
    similarity, default_model = "BertScoreSimilarity", "roberta-base"
