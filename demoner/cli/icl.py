"""Tag text with a language model that is shown demonstrations, or score one."""

import argparse

from demoner.api.llm import LLMTagger
from demoner.cli import flags
from demoner.display.tables import percent, print_scores, print_table
from demoner.errors import DemonerError
from demoner.icl.settings import IclSettings
from demoner.icl.tagging import FAULTS, InContextTagger
from demoner.io.readers import read_inputs
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line, printable
from demoner.runtime.reporting import plural
from demoner.settings import each_source, validate
from demoner.text.sampling import fixed_sample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="RAW", help="text to tag, as predict reads it")
    flags.add_scoring(parser)
    flags.add_switch(parser, "print-prompt", "only print the prompt for --text or the first test")
    parser.add_argument("--text", help="one text, in place of RAW")
    flags.add_grouped(
        parser, IclSettings, ["train", "types", "llm", "base_url", "method", "strategy"]
    )


def run(options: argparse.Namespace) -> None:
    if options.file is not None and (options.test or options.text is not None):
        raise DemonerError("give text to tag or --test, but not both")
    if options.test is None and options.file is None and options.text is None:
        raise DemonerError("give text to tag, --text, or --test")
    given = flags.given(options, IclSettings.model_fields)
    if options.test is None and not options.print_prompt:
        _tag(options, validate(IclSettings, given))
        return
    tagger = LLMTagger(**given)
    if options.print_prompt:
        text = options.text
        if text is None:
            source = options.file or each_source(options.test)[0]
            batches = read_inputs(source, flags.reading(options))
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


def _tag(options: argparse.Namespace, settings: IclSettings) -> None:
    tagger = InContextTagger(settings)
    source = [options.text] if options.file is None else options.file
    # With --train, these two describe that file.
    described = {"format": None, "columns": None} if settings.train else {}
    batches = read_inputs(source, flags.reading(options).model_copy(update=described))
    records = fixed_sample([item for batch in batches for item in batch], options.limit)
    outcome = tagger.tag(records)
    if failed := outcome.faults["failed"]:
        raise DemonerError(
            f"{plural(len(failed), 'request')} got no answer; the same command asks for just those"
        )
    for record in map(as_record, records, outcome.entities):
        print(json_line(record))
