"""The comparisons with the peers as Markdown tables."""

from statistics import fmean, median, stdev

from record import read_record

from demoner.experiments.reports.formats import markdown_table
from demoner.experiments.reports.tables import Table

SAMPLES = ("42", "1337", "2021", "5555", "9999")
TAGGERS = {
    "demoner_int8": "demoner, exported in int8",
    "demoner_onnx": "demoner, exported",
    "demoner_torch": "demoner, in torch",
    "flair": "Flair",
    "pipeline": "transformers' token-classification pipeline",
    "pipeline_sorted": "The pipeline, with its input sorted by length first",
    "plain": "Plain BERT-CRF with the demonstration in each row",
    "span_marker": "SpanMarker",
}
# The limit is that of fp32 and demoner's layers. Flair and SpanMarker keep two more.
UNDER_THE_LIMIT = TAGGERS.keys() - {"demoner_int8", "flair", "span_marker"}


def flair_f1(corpus: str) -> list[float]:
    """In percent, for each sample of 25 sentences."""
    return [100 * read_record(f"flair_{corpus}_25_{sample}")["test"]["f1"] for sample in SAMPLES]


def flair_accuracy(*corpora: str) -> str:
    rows = []
    for corpus in corpora:
        f1 = flair_f1(corpus)
        rows.append([corpus, *(f"{one:.1f}" for one in f1), f"{fmean(f1):.1f} ± {stdev(f1):.1f}"])
    return markdown_table(Table("", ["Flair, by sample", *SAMPLES, "Mean"], rows))


def tagging_speed() -> str:
    taggers = read_record("tagging")["taggers"]
    rows = []
    for name, title in TAGGERS.items():
        result = taggers[name]
        seconds = result["seconds"]
        spread = f" ({min(seconds):.1f}–{max(seconds):.1f})" if len(seconds) > 1 else ""
        rows.append(
            [
                title,
                str(result["batch_size"] or "its own"),
                f"{median(seconds):.1f}{spread}",
                f"{result['sentences_a_second']:.1f}",
                f"{median(taggers['flair']['seconds']) / median(seconds):.2f}",
                f"{result['share_of_limit']:.0%}" if name in UNDER_THE_LIMIT else "",
            ]
        )
    header = ["Tagger", "Batch size", "Seconds (range)", "Sentences a second", "Against Flair"]
    return markdown_table(Table("", [*header, "Share of the limit"], rows))


def training_speed() -> str:
    ours, flair = (read_record(f"training_time_{name}")["seconds"] for name in ("demoner", "flair"))
    times = {"demoner, with popular": ours, "Flair's fine-tuning": flair}
    rows = [[title, f"{own:.1f}", f"{own / flair:.2f}"] for title, own in times.items()]
    return markdown_table(Table("", ["Training", "Seconds", "Share of Flair's time"], rows))
