"""Time Flair or SpanMarker on each JSON line of sentences: timed_tagging.py NAME MODEL THREADS"""

import json
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

Tag = Callable[[list[list[str]], int], Any]


def flair_tagger(model: str) -> Tag:
    from flair.data import Sentence
    from flair.models import SequenceTagger

    tagger = SequenceTagger.load(model).eval()

    def tag(sentences: list[list[str]], batch_size: int) -> Any:
        inputs = [Sentence(words) for words in sentences]
        tagger.predict(inputs, mini_batch_size=batch_size)
        return [item.get_spans("ner") for item in inputs]

    return tag


def span_marker_tagger(encoder: str) -> Tag:
    """Its head is untrained: the time goes into rows whose length is fixed."""
    from span_marker import SpanMarkerModel

    labels = ["O", "PER", "ORG", "LOC", "MISC"]
    # Half its default length, and the same as demoner's window.
    model = SpanMarkerModel.from_pretrained(encoder, labels=labels, model_max_length=128).eval()
    return lambda sentences, batch_size: model.predict(sentences, batch_size=batch_size)


def main(name: str, model: str, threads: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # Flair logs to the standard output.

    import torch

    tag = {"flair": flair_tagger, "span-marker": span_marker_tagger}[name](model)
    torch.set_num_threads(int(threads))
    versions = {library: version(library) for library in (name, "torch", "transformers")}
    print(json.dumps(versions), file=answers, flush=True)
    for line in sys.stdin:
        sentences, batch_size = json.loads(line)
        started = time.perf_counter()
        tag(sentences, batch_size)
        print(time.perf_counter() - started, file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
