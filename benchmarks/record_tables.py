"""Single benchmarks' records as Markdown tables."""

from record import RESULTS, read_record

from demoner.display.report_formats import markdown_table
from demoner.display.report_tables import Table


def languages() -> str:
    rows = []
    for path in sorted(RESULTS.glob("language_*.json")):
        found = read_record(path.stem)
        scores = [f"{100 * found[name]:.1f}" for name in ("own_words_f1", "raw_text_f1")]
        unreached = f"{found['out_of_reach']} of {found['entities']:,}"
        rows.append([path.stem.split("_")[1], found["encoder"], *scores, unreached])
    header = ["Data", "Encoder", "F1, own words", "F1, raw text", "Entities out of reach"]
    return markdown_table(Table("", header, rows, text_columns=2))


def serving() -> str:
    rows = []
    for model, found in read_record("serving")["models"].items():
        direct, served = (found[f"{side}_sentences_a_second"] for side in ("predict", "server"))
        waits = [f"{1000 * found[f'{name}_seconds']:,.0f} ms" for name in ("median", "p99")]
        memory = found["megabytes_after_each_round"]
        rates = [f"{direct:.1f}", f"{served:.1f}", f"{served / direct:.0%}"]
        rows.append([model, *rates, *waits, str(found["failed"]), f"{memory[0]} to {memory[-1]}"])
    header = ["Model", "predict", "Server", "Share", "Median", "99th percentile", "Failed", "MB"]
    return markdown_table(Table("", header, rows))
