"""Train the models that `students.py` compares, and time distilling against training."""

import argparse
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest.mock import patch

import spacy
from record import record
from spacy.tokens import Doc, DocBin, Span

import demoner
from demoner.io.labelled import read_labelled
from demoner.store.export.convert import export
from demoner.text.sampling import fixed_sample
from demoner.training.stages import distilling

# With the larger number, spaCy has seen the teacher's labels about as often as the student.
_SPACY_STEPS = {"spacy-25": 300, "spacy-taught": 2_000}


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return round(time.perf_counter() - started, 1)


def train_spacy(sentences: Sequence[demoner.Sentence], folder: Path) -> None:
    """Its last weights are kept, as there is no dev data for demoner either."""
    folder.mkdir()
    vocabulary = spacy.blank("en").vocab
    docs = []
    for sentence in sentences:
        doc = Doc(vocabulary, list(sentence.words))
        doc.ents = [Span(doc, span.start, span.end, span.label) for span in sentence.spans]
        docs.append(doc)
    DocBin(docs=docs).to_disk(folder / "train.spacy")
    DocBin(docs=docs[:10]).to_disk(folder / "dev.spacy")
    for command in (
        "init config config.cfg --lang en --pipeline ner --optimize efficiency",
        "train config.cfg --paths.train train.spacy --paths.dev dev.spacy --output . "
        f"--training.max_steps {_SPACY_STEPS[folder.name]} --training.patience 0",
    ):
        subprocess.run([sys.executable, "-m", "spacy", *command.split()], check=True, cwd=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("--train", required=True)
    parser.add_argument("--unlabeled", required=True)
    parser.add_argument("--test", required=True, help="its sentences are kept out of the raw text")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--threads", type=int, required=True)
    options = parser.parse_args()
    runs, threads = options.output, options.threads
    scored = {sentence.key for sentence in read_labelled(options.test)}
    distinct = {s.key: s for s in read_labelled(options.unlabeled) if s.key not in scored}
    text = [list(sentence.words) for sentence in fixed_sample([*distinct.values()], 10_000)]

    # spaCy learns from the same labels as the student, which saves labelling the text twice.
    taught: list[demoner.Sentence] = []
    label = distilling.taught_examples

    def label_and_keep(*arguments: object) -> object:
        examples = label(*arguments)
        taught.extend(example.sentence for example in examples)
        return examples

    teacher, student = runs / "teacher", runs / "student"
    training = seconds_of(
        lambda: demoner.train(train=options.train, base="none", output=teacher, threads=threads)
    )
    with patch.object(distilling, "taught_examples", label_and_keep):
        distilled = seconds_of(
            lambda: demoner.distill(model=teacher, unlabeled=text, output=student, threads=threads)
        )
    figures = {"threads": threads, "sentences": len(text)}
    figures |= {"training_seconds": training, "distilling_seconds": distilled}
    record(options.name, shlex.join(["python", *sys.argv]), figures)
    for folder in (teacher, student):
        for form in ("onnx", "int8"):
            export(folder, Path(f"{folder}-{form}"), int8=form == "int8", overwrite=False)
    train_spacy(read_labelled(options.train), runs / "spacy-25")
    train_spacy(taught, runs / "spacy-taught")


if __name__ == "__main__":
    main()
