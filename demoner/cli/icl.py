"""Score a language model that is shown demonstrations in its prompt."""

import argparse

from demoner.api.llm import LLMTagger
from demoner.cli import flags
from demoner.corpus.readers import read_inputs
from demoner.corpus.writers import json_line
from demoner.display.tables import percent, print_scores, print_table
from demoner.errors import DemonerError
from demoner.icl.settings import IclSettings
from demoner.icl.tagging import FAULTS
from demoner.runtime.escaping import printable
from demoner.settings import each_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_scoring(parser)
    flags.add_switch(parser, "print-prompt", "only print the prompt for --text or the first test")
    parser.add_argument("--text", help="the sentence for --print-prompt")
    flags.add_grouped(parser, IclSettings, ["train", "llm", "base_url", "method", "strategy"])


def run(options: argparse.Namespace) -> None:
    if options.test is None and not (options.print_prompt and options.text is not None):
        raise DemonerError("give --test, or --print-prompt with --text")
    tagger = LLMTagger(**flags.given(options, IclSettings.model_fields))
    if options.print_prompt:
        text = options.text
        if text is None:
            batches = read_inputs(each_source(options.test)[0], flags.reading(options))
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
