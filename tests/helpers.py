import json
import re
from contextlib import contextmanager
from pathlib import Path

import pytest

from demoner import Sentence, Span

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
EXAMPLE = ROOT / "demoner" / "example"
TINY = "google/bert_uncased_L-2_H-128_A-2"


def sentence(marked):
    """A sentence from "[Ada|PER] joined [Acme Labs|ORG] ."."""
    words, spans = [], []
    for mention, label, word in re.findall(r"\[([^|\]]+)\|([^\]]+)\]|(\S+)", marked):
        if mention:
            spans.append(Span(len(words), len(words) + len(mention.split()), label))
        words += mention.split() or [word]
    return Sentence.from_words(words, spans)


def mentions(sentences):
    return [[(entity.text, entity.label) for entity in item.entities] for item in sentences]


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def random_spans(generator, length, labels):
    spans, start = [], 0
    while start < length:
        end = generator.randint(start + 1, min(length, start + 4))
        if generator.random() < 0.6:
            spans.append(Span(start, end, generator.choice(labels)))
        start = end
    return spans


def same_weights(first, second, tolerance=0.0):
    from safetensors.torch import load_file

    for name in ("model.safetensors", "head.safetensors"):
        ours, theirs = load_file(first / name), load_file(second / name)
        if any((ours[key] - theirs[key]).abs().max() > tolerance for key in ours):
            return False
    return True


@contextmanager
def disk_full_past(size):
    """The system refuses to let any file grow past `size` bytes, as a full disk would."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
