"""How varied the demonstrations' labels are, and how much of a test set's they cover."""

from collections.abc import Iterable, Sequence

from demoner.demonstrations.record import Demonstration
from demoner.text.sentence import Sentence, Span

LabelCounter = tuple[str, ...]


def label_counter(spans: Iterable[Span]) -> LabelCounter:
    """How often each type occurs, in whatever order."""
    return tuple(sorted(span.label for span in spans))


def label_metrics(
    demos: Sequence[Demonstration], test: Sequence[Sentence] = (), beta: float = 1.0
) -> dict[str, float | None]:
    """The LSP paper's metrics, as fractions. All but the first need a test set.

    LSPI is the share of the demonstrations whose label counter is new. LC is the share of the test
    set's counters that are shown, and LM is the F-score of those two.
    """
    shown = {label_counter(demo.spans) for demo in demos}
    lspi = len(shown) / len(demos) if demos else 0.0
    if not test:
        return {"lspi": lspi, "lc": None, "lc_per_sentence": None, "lm": None}
    tested = {label_counter(sentence.spans) for sentence in test}
    shared = len(shown & tested)
    lc = shared / len(tested)
    lm = (1 + beta**2) * lspi * lc / (beta**2 * lspi + lc) if shared else 0.0
    return {"lspi": lspi, "lc": lc, "lc_per_sentence": shared / len(test), "lm": lm}
