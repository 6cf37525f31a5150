"""Draw docs/speed.png: F1 against words a second, from the record of `students.py` on CoNLL."""

from matplotlib.figure import Figure
from record import ROOT, read_record
from record_tables import TAGGERS

_MARKERS = {"teacher": "o", "student": "s", "spacy": "^", "flair": "D"}

if __name__ == "__main__":
    taggers = read_record("students_conll")["taggers"]
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Words a second", ylabel="F1 on CoNLL-2003")
    for family, marker in _MARKERS.items():
        names = [name for name in taggers if name.startswith(family)]
        points = [(taggers[name]["words_a_second"], 100 * taggers[name]["f1"]) for name in names]
        axes.scatter(*zip(*points, strict=True), marker=marker)
        for name, point in zip(names, points, strict=True):
            # A model's forms lie close together, so their labels go above, below and beside.
            place = {"onnx": ("ONNX", (0, 7), "center"), "int8": ("int8", (7, -3), "left")}
            text, shift, side = place.get(name[-4:], (TAGGERS[name], (0, -14), "center"))
            axes.annotate(text, point, shift, textcoords="offset points", ha=side)
    axes.margins(0.18, 0.12)
    ticks = [300, 1_000, 3_000, 10_000]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "speed.png", dpi=110)
