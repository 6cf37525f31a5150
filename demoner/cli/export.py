"""Write a model as ONNX, which tags faster on a CPU and without torch."""

import argparse
from pathlib import Path
from typing import cast

from demoner.cli import flags
from demoner.cli.flags import tagger_flags
from demoner.errors import DemonerError
from demoner.runtime.extras import require
from demoner.runtime.reporting import notice
from demoner.settings import ReadSettings
from demoner.store.export.limits import check_exportable
from demoner.store.location import check_destination
from demoner.store.manifest import read_manifest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tagger_flags.add_tagger(parser)
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder to write")
    flags.add_switch(parser, "int8", "round the weights: faster and smaller")
    flags.add_settings(parser, ["overwrite", "device"])
    tagger_flags.add_revision(parser)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    tagger = tagger_flags.chosen_tagger(options)
    output = Path(options.output)
    if tagger.folder:
        _check_source(tagger.folder, output, options)
    check_destination(output, overwrite=options.overwrite)
    for library in ("onnx", "onnxruntime"):
        require("export", library, "onnx")

    from demoner.store.export.convert import export
    from demoner.store.folder import TorchModel

    error = export(
        tagger.folder or cast(TorchModel, tagger.load()),
        output,
        flags.running(options).device,
        int8=options.int8,
        overwrite=options.overwrite,
    )
    notice(f"on trial sentences, the export's tag scores differ from the model's by {error:.2%}")
    print(f"Saved the exported model in {output}")


def _check_source(source: Path, output: Path, options: argparse.Namespace) -> None:
    check_exportable(read_manifest(source), str(source))
    if source.resolve().is_relative_to(output.resolve()):
        raise DemonerError(
            f"the export would replace {source}, and cannot be turned back into it; "
            "choose another output folder"
        )
    if flags.given(options, ReadSettings.model_fields):
        raise DemonerError("the settings for reading data are for --demos, not for --model")
