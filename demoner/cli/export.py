"""Write a model as ONNX, which tags faster on a CPU and without torch."""

import argparse
from pathlib import Path

from demoner.cli import flags
from demoner.demonstrations.strategies import STRATEGIES
from demoner.demonstrations.strategies.base import FixedStrategy
from demoner.errors import DemonerError
from demoner.evidence import EVIDENCE
from demoner.runtime.extras import require
from demoner.runtime.reporting import notice
from demoner.store.demonstrations import FixedDemonstration
from demoner.store.location import check_destination
from demoner.store.manifest import read_manifest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, metavar="DIR", help="a trained model folder")
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder to write")
    flags.add_switch(parser, "int8", "round the weights: faster and smaller")
    flags.add_settings(parser, ["overwrite", "device"])
    flags.add_revision(parser)


def run(options: argparse.Namespace) -> None:
    source = flags.model_path(options)
    output = Path(options.output)
    _check_source(source)
    if source.resolve().is_relative_to(output.resolve()):
        raise DemonerError(
            f"the export would replace {source}, and cannot be turned back into it; "
            "choose another output folder"
        )
    check_destination(output, overwrite=options.overwrite)
    for library in ("onnx", "onnxruntime"):
        require("export", library, "onnx")

    from demoner.store.export.convert import export

    error = export(
        source,
        output,
        flags.running(options).device,
        int8=options.int8,
        overwrite=options.overwrite,
    )
    notice(f"on trial sentences, the export's tag scores differ from the model's by {error:.2%}")
    print(f"Saved the exported model in {output}")


def _check_source(source: Path) -> None:
    manifest = read_manifest(source)
    if manifest.export:
        raise DemonerError(f"{source} is already exported; give the folder that training wrote")
    if not isinstance(manifest.demonstrations, FixedDemonstration):
        fixed = [name for name, found in STRATEGIES.items() if isinstance(found, FixedStrategy)]
        raise DemonerError(
            f"cannot export {source}: its strategy chooses demonstrations for each input, and an "
            f"export holds one fixed demonstration; train with one of {', '.join(fixed)}"
        )
    for name in manifest.evidence:
        if refusal := EVIDENCE[name].export_refusal:
            raise DemonerError(f"cannot export {source}: {refusal}")
