"""Score a language model that is shown demonstrations in its prompt."""

import argparse

from demoner.api.llm import LLMTagger
from demoner.cli.options import add_files, add_reading, add_settings, count, given, reading
from demoner.corpus.readers import read_inputs
from demoner.corpus.writers import json_line
from demoner.display.tables import percent, print_scores, print_table
from demoner.errors import DemonerError
from demoner.escaping import printable
from demoner.icl.settings import IclSettings
from demoner.icl.tagging import FAULTS
from demoner.settings import ReadSettings, each_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser, "test", "labelled data to score on")
    parser.add_argument("--limit", type=count, default=0, metavar="N", help="score a seeded sample")
    parser.add_argument(
        "--paper-filter", action="store_true", help="score as the demonstration paper does"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument(
        "--print-prompt",
        action="store_true",
        help="print the prompt for --text or the first test sentence, and call no model",
    )
    parser.add_argument("--text", help="the sentence for --print-prompt")
    own = [name for name in IclSettings.model_fields if name not in ReadSettings.model_fields]
    add_settings(parser, own, IclSettings)
    add_reading(parser)


def run(options: argparse.Namespace) -> None:
    if options.test is None and not (options.print_prompt and options.text is not None):
        raise DemonerError("give --test, or --print-prompt with --text")
    tagger = LLMTagger(**given(options, IclSettings.model_fields))
    if options.print_prompt:
        text = options.text
        if text is None:
            batches = read_inputs(each_source(options.test)[0], reading(options))
            text = next((item.text for batch in batches for item in batch if item.offsets), "")
        lines = "\n\n----\n\n".join(tagger.prompts(text)).split("\n")
        print("\n".join(map(printable, lines)))
        return
    found = tagger.evaluate(options.test, paper_filter=options.paper_filter, limit=options.limit)
    if options.json:
        print(json_line(found))
        return
    print_scores("Test", found)
    tokens = found["prompt_tokens"]
    rows = [
        *([meaning, found[name]] for name, meaning in FAULTS.items()),
        ["mean prompt length in characters", round(found["prompt_characters"])],
        ["mean prompt length in tokens", "not told" if tokens is None else round(tokens)],
        ["seconds per sentence", f"{found['seconds_per_sentence']:.2f}"],
        *([name.upper(), percent(found[name])] for name in ("lspi", "lc", "lm")),
    ]
    print_table("Answers and prompts", ["Figure", "Value"], rows)
