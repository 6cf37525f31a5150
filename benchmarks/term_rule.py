"""What a term list does when it is given only at tagging, and other weights for its rule.

For each corpus, the default tagger is trained once on 25 sentences. It and its tag scores are kept
in RUNS, so a second run takes seconds. The weights are compared on dev sentences only.
"""

import argparse
import random
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from record import record

import demoner
from demoner.evaluation.scores import score
from demoner.evidence.base import Batch
from demoner.evidence.terms import BONUS, Terms
from demoner.io.labelled import read_labelled
from demoner.io.term_files import read_terms
from demoner.settings import ReadSettings
from demoner.store import folder
from demoner.text.sampling import covering_sample, fixed_sample
from demoner.text.sentence import Span
from demoner.text.terms import Case, TermList

DEV_SENTENCES = {"conll": 1000, "bc5cdr": 500, "crossner_ai": 350, "crossner_politics": 300}
TEST_SENTENCES = 1000
OTHER_BONUSES = {
    Case.SAME: (8.0, 16.0),
    Case.MORE_CAPITALS: (0.0, 2.0, 4.0, 8.0, 50.0),
    Case.FEWER_CAPITALS: (0.0, 2.0, 4.0, 8.0),
}


def spoiled(terms: TermList) -> TermList:
    """The same terms, with a tenth of their types wrong."""
    rows = [[term, label] for label, found in terms.by_type.items() for term in found]
    generator = random.Random(0)
    for row in generator.sample(rows, len(rows) // 10):
        row[1] = generator.choice([label for label in terms.by_type if label != row[1]])
    by_type = {label: [term for term, own in rows if own == label] for label in terms.by_type}
    return TermList(by_type)


class Corpus:
    def __init__(self, name: str, split: str, data: Path, runs: Path) -> None:
        model = runs / f"{name}-default"
        if not model.exists():
            demoner.train(train=_training_sentences(data / name), base="none", output=model)
        network = folder.load(model, torch.device("cpu")).predictor.network
        size = DEV_SENTENCES[name] if split == "dev" else TEST_SENTENCES
        sentences = fixed_sample(read_labelled(data / name / f"{split}.txt"), size)
        stored = runs / f"{model.name}.{split}.{size}.npz"
        if not stored.exists():
            emissions = network.emissions(sentences, [()] * len(sentences))
            np.savez(stored, scores=np.concatenate(emissions))
        ends = np.cumsum([len(sentence.words) for sentence in sentences])
        self.scores = np.split(np.load(stored)["scores"], ends[:-1])
        self.batch = Batch(sentences, range(len(sentences)), network.tags, network.transitions())
        (self.terms,) = read_terms(data / name / "terms.tsv", network.labels, ReadSettings())

    def spans(self, *lists: TermList) -> list[list[Span]]:
        return self.batch.spans(Terms(lists).weigh(self.batch, self.scores))

    def scored(self, *lists: TermList) -> Any:
        gold = [sentence.entities for sentence in self.batch.sentences]
        found = [
            replace(sentence, spans=tuple(spans)).entities
            for sentence, spans in zip(self.batch.sentences, self.spans(*lists), strict=True)
        ]
        return score(gold, found)

    def f1(self) -> dict[str, float]:
        return {
            "plain": self.scored()["f1"],
            "terms": self.scored(self.terms)["f1"],
            "spoiled": self.scored(spoiled(self.terms))["f1"],
        }

    def unlisted_lost(self, terms: TermList) -> int:
        """How many right entities the list costs, of those that spell none of its terms."""
        lost = 0
        for sentence, before, after in zip(
            self.batch.sentences, self.spans(), self.spans(terms), strict=True
        ):
            listed = {(match.start, match.end) for match in terms.matches(sentence)}
            gone = set(sentence.spans) & set(before) - set(after)
            lost += sum((span.start, span.end) not in listed for span in gone)
        return lost

    def with_people_only(self) -> dict[str, Any]:
        people = self.terms.only(["PER"])
        lists = {"none": (), "people": (people,)}
        for size in (100, 101):
            lists[f"first {size}"] = (TermList({"PER": people.by_type["PER"][:size]}),)
        figures: dict[str, Any] = {
            "terms": len(people),
            "unlisted_lost": self.unlisted_lost(people),
        }
        for name, given in lists.items():
            scores = self.scored(*given)
            recall = {label: own["recall"] for label, own in scores["per_type"].items()}
            figures[name] = {"f1": scores["f1"], "recall": recall}
        return figures


def _training_sentences(corpus: Path) -> Any:
    published = corpus / "train_25_42.txt"
    if published.exists():
        return published
    return covering_sample(read_labelled(corpus / "train.txt"), 25, seed=42)


def _with_other_bonuses(corpora: dict[str, Corpus]) -> dict[str, Any]:
    figures = {}
    for case, bonuses in OTHER_BONUSES.items():
        for bonus in bonuses:
            with patch.dict(BONUS, {case: bonus}):
                f1 = {name: corpus.f1() for name, corpus in corpora.items()}
            figures[f"{case.name.lower()} {bonus:g}"] = f1
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--data", type=Path, default=Path("data"))
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    options = parser.parse_args()
    corpora = {
        name: Corpus(name, options.split, options.data, options.runs) for name in DEV_SENTENCES
    }
    figures: dict[str, Any] = {
        "bonus": {case.name.lower(): bonus for case, bonus in BONUS.items()},
        "sentences": {name: len(corpus.scores) for name, corpus in corpora.items()},
        "f1": {name: corpus.f1() for name, corpus in corpora.items()},
        "unlisted_lost": {
            name: corpus.unlisted_lost(corpus.terms) for name, corpus in corpora.items()
        },
        "conll_people_only": corpora["conll"].with_people_only(),
    }
    if options.split == "dev":
        figures["other_bonuses"] = _with_other_bonuses(corpora)
    record(f"term_rule_{options.split}", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
