"""Tag text with a language model that is shown demonstrations, or score one."""

import argparse
from collections.abc import Iterator
from typing import Any

from demoner.api.llm import LLMTagger
from demoner.cli import flags
from demoner.display.tables import percent, print_scores, print_table
from demoner.errors import DemonerError
from demoner.icl.outcome import FAULTS
from demoner.icl.settings import IclSettings
from demoner.icl.tagging import InContextTagger
from demoner.io.texts import read_inputs
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line, printable
from demoner.settings import ReadSettings, each_source, validate
from demoner.text.sampling import fixed_sample
from demoner.text.sentence import Sentence

_MAIN_SETTINGS = ("train", "types", "llm", "base_url", "method", "strategy")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="RAW", help="text to tag, as predict reads it")
    flags.add_scoring(parser)
    flags.add_switch(parser, "print-prompt", "only print the prompt for --text or the first test")
    parser.add_argument("--text", help="one text, in place of RAW")
    flags.add_grouped(parser, IclSettings, _MAIN_SETTINGS)


def run(options: argparse.Namespace) -> None:
    if options.file is not None and (options.test or options.text is not None):
        raise DemonerError("give text to tag or --test, but not both")
    if options.test is None and options.file is None and options.text is None:
        raise DemonerError("give text to tag, --text, or --test")
    given = flags.given(options, IclSettings.model_fields)
    if options.print_prompt:
        _print_prompts(LLMTagger(**given), options)
    elif options.test is not None:
        _score(LLMTagger(**given), options)
    else:
        _tag(InContextTagger(validate(IclSettings, given)), options)


def _records(source: Any, reading: ReadSettings) -> Iterator[Sentence]:
    for batch in read_inputs(source, reading):
        yield from batch


def _print_prompts(tagger: LLMTagger, options: argparse.Namespace) -> None:
    text = options.text
    if text is None:
        source = options.file or each_source(options.test)[0]
        records = _records(source, flags.reading(options))
        text = next((record.text for record in records if record.offsets), "")
    prompts = "\n\n----\n\n".join(tagger.prompts(text))
    for line in prompts.split("\n"):
        print(printable(line))


def _score(tagger: LLMTagger, options: argparse.Namespace) -> None:
    figures = tagger.evaluate(options.test, paper_filter=options.paper_filter, limit=options.limit)
    if options.json:
        print(json_line(figures))
        return
    print_scores("Test", figures)
    tokens = figures["prompt_tokens"]
    rows = [
        *([meaning, figures[name]] for name, meaning in FAULTS.items()),
        ["mean prompt length in characters", round(figures["prompt_characters"])],
        ["mean prompt length in tokens", "not told" if tokens is None else round(tokens)],
        ["seconds per sentence", f"{figures['seconds_per_sentence']:.2f}"],
        *([name.upper(), percent(figures[name])] for name in ("lspi", "lc", "lm")),
    ]
    print_table("Answers and prompts", ["Figure", "Value"], rows)


def _tag(tagger: InContextTagger, options: argparse.Namespace) -> None:
    source = [options.text] if options.file is None else options.file
    reading = flags.reading(options)
    if options.train:  # These two then describe the training file.
        reading = reading.model_copy(update={"format": None, "columns": None})
    records = fixed_sample(list(_records(source, reading)), options.limit)
    outcome = tagger.tag(records)
    for index, record in enumerate(records):
        content = as_record(record, outcome.entities[index])
        if index in outcome.failures:
            content["error"] = outcome.failures[index]
        print(json_line(content))
