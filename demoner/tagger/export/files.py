"""The names in an exported folder and its graph, and the libraries that it needs."""

from importlib import import_module

from demoner.errors import DemonerError

GRAPH_FILE = "model.onnx"
DATA_FILE = "model.onnx.data"
TOKENIZER_FILE = "tokenizer.json"

INPUTS = ("input_ids", "is_subword", "is_word_start")
EMISSIONS = "emissions"
CRF_OUTPUTS = ("crf_start", "crf_step", "crf_end")


def require(purpose: str, *libraries: str) -> None:
    for name in libraries:
        try:
            import_module(name)
        except ImportError:
            raise DemonerError(
                f"{purpose} needs {name}; in demoner's folder, run: pip install '.[onnx]'"
            ) from None
