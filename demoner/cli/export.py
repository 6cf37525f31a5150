"""Write a model as ONNX, which tags faster on a CPU and without torch."""

import argparse
from pathlib import Path

from demoner.cli.options import add_settings, running
from demoner.errors import DemonerError
from demoner.reporting import notice
from demoner.tagger.export.files import require
from demoner.tagger.location import check_destination, read_description


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="DIR", help="a trained model folder")
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument(
        "--int8",
        action="store_true",
        help="round the weights: faster, smaller, a little less exact",
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="replace the model already in the output folder"
    )
    add_settings(parser, ["device"])


def run(options: argparse.Namespace) -> None:
    source, output = Path(options.model), Path(options.output)
    _check_source(source)
    if source.resolve().is_relative_to(output.resolve()):
        raise DemonerError(
            f"the export would replace {source}, and cannot be turned back into it; "
            "choose another output folder"
        )
    check_destination(output, overwrite=options.overwrite)
    require("export", "onnx", "onnxruntime")

    from demoner.tagger.export.convert import export

    error = export(
        source, output, running(options).device, int8=options.int8, overwrite=options.overwrite
    )
    notice(f"on trial sentences, the export's tag scores differ from the model's by {error:.2%}")
    print(f"Saved the exported model in {output}")


def _check_source(source: Path) -> None:
    description = read_description(source)
    if "export" in description:
        raise DemonerError(f"{source} is already exported; give the folder that training wrote")
    demos = description.get("demonstrations")
    if isinstance(demos, dict) and "pool" in demos:
        raise DemonerError(
            f"cannot export {source}: its strategy chooses demonstrations for each input, and an "
            "export holds one fixed demonstration; train with popular, search, kshot, lsp or none"
        )
