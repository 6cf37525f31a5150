"""The labelled sentence that is most like the input."""

from pathlib import Path
from typing import Any

from demoner.demonstrations.record import Chooser
from demoner.demonstrations.strategies.base import PerInputStrategy, Pool
from demoner.settings import DemoSettings


class Sbert(PerInputStrategy):
    """The sentence with the nearest embedding, never the input itself, with all its spans."""

    title = "SBERT retrieval"
    own_settings = ("retrieval_model",)
    refused_templates = ("no-context",)
    needs_text = True
    similarity = "SentenceSimilarity"  # A class of `retrieval`, which is imported only when used.
    default_model = "sentence-transformers/all-MiniLM-L6-v2"

    def chooser(self, pool: Pool, settings: DemoSettings) -> Chooser:
        from demoner.demonstrations import retrieval  # It imports torch, which takes seconds.

        model = settings.retrieval_model or self.default_model
        similarity = getattr(retrieval, self.similarity)
        return retrieval.Retriever(similarity, model, pool, settings.device)

    def save(self, chooser: Any, folder: Path) -> None:
        chooser.similarity.save(folder / "retriever")

    def restore(self, pool: Pool, settings: DemoSettings, folder: Path) -> Chooser:
        stored = {"retrieval_model": str(folder / "retriever")}
        return self.chooser(pool, settings.model_copy(update=stored))


class BertScore(Sbert):
    """The same, by BERTScore F1."""

    title = "BERTScore retrieval"
    similarity = "BertScoreSimilarity"
    default_model = "roberta-base"
