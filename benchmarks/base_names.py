"""F1 from the types' names alone, and from demonstrations with true and with shuffled labels."""

import argparse
import random
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from record import record

from demoner import Sentence, Tagger
from demoner.evaluation.scored_sets import read_test
from demoner.io.labelled import read_labelled
from demoner.settings import ReadSettings
from demoner.text.sentence import labels_of

# Only the labels that run words together get other words. Every other type keeps its own name.
LABEL_WORDS = {
    "programlang": "programming language",
    "politicalparty": "political party",
    "literarygenre": "literary genre",
}
TEST_LIMIT = 1000


def from_names(labels: list[str]) -> Tagger:
    words = {label: LABEL_WORDS[label] for label in labels if label in LABEL_WORDS}
    return Tagger.from_base(labels, label_words=words)


def with_shuffled_labels(sentences: list[Sentence]) -> list[Sentence]:
    """The same spans, with their types dealt out anew."""
    labels = [span.label for sentence in sentences for span in sentence.spans]
    random.Random(0).shuffle(labels)
    return [
        replace(sentence, spans=tuple(replace(span, label=labels.pop()) for span in sentence.spans))
        for sentence in sentences
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of data/")
    parser.add_argument("--paper-filter", action="store_true")
    options = parser.parse_args()
    test_file = next(options.corpus.glob("test.*"))
    labels = sorted(labels_of(read_labelled(test_file)))
    test = read_test(test_file, ReadSettings(), labels, options.paper_filter, TEST_LIMIT)

    f1 = {"names": from_names(labels).evaluate(test)["f1"]}
    published = options.corpus / "train_25_42.txt"
    if published.exists():
        shuffled = with_shuffled_labels(read_labelled(published))
        f1["shuffled"] = Tagger.from_base(demos=shuffled).evaluate(test)["f1"]
    figures = {"sentences": len(test), "f1": f1}
    record(f"names_{options.corpus.name}", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
