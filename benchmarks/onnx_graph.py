"""demoner's own ONNX graph against torch's export with ONNX Runtime's optimiser.

Both get the same batches of windows, sorted by length, and are timed in CPU seconds on one thread.
The model must show no demonstration, since torch's export would read one again after each input.
torch's TorchScript exporter is used, with eager attention: the optimiser fuses the attention and
the embeddings of that graph, and not those of the newer exporter's.
"""

import argparse
import shlex
import sys
import time
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from record import record

from demoner.io.labelled import read_labelled
from demoner.store import folder as trained
from demoner.store.export import folder as exported
from demoner.store.export.convert import export
from demoner.store.export.names import EMISSIONS, INPUT_IDS, IS_SUBWORD, IS_WORD_START
from demoner.store.files import GRAPH_FILE
from demoner.text.sampling import fixed_sample

SENTENCES = 300


class PlainTagger(torch.nn.Module):
    def __init__(self, model: Path) -> None:
        super().__init__()
        self.encoder = transformers.AutoModel.from_pretrained(
            model, add_pooling_layer=False, attn_implementation="eager"
        )
        self.head = trained.load(model, torch.device("cpu")).predictor.network.head

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        output = self.encoder(input_ids=input_ids, attention_mask=attention_mask)
        return self.head(output.last_hidden_state)


def torch_graphs(model: Path, scratch: Path) -> dict[str, Path]:
    tagger = PlainTagger(model).eval()
    graphs = {name: scratch / f"{name}.onnx" for name in ("traced", "fp32", "int8")}
    ids = torch.arange(1000, 1024).reshape(2, 12)
    mask = torch.ones_like(ids)
    mask[1, -2:] = 0  # With no padding, the mask would be left out of the trace.
    names = ["input_ids", "attention_mask"]
    axes = {0: "windows", 1: "length"}
    torch.onnx.export(
        tagger,
        (ids, mask),
        graphs.pop("traced"),
        output_names=[EMISSIONS],
        input_names=names,
        dynamic_axes=dict.fromkeys(names, axes),
        opset_version=17,
        dynamo=False,
    )
    config = tagger.encoder.config
    optimised = optimize_model(
        str(scratch / "traced.onnx"), "bert", config.num_attention_heads, config.hidden_size
    )
    optimised.save_model_to_file(str(graphs["fp32"]))
    quantize_dynamic(
        graphs["fp32"],
        graphs["int8"],
        per_channel=True,
        reduce_range=True,  # Seven bits, as in our own graph.
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    return graphs


def session(graph: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def own_scores(graph: onnxruntime.InferenceSession, batch: dict[str, Any]) -> np.ndarray:
    return graph.run([EMISSIONS], batch)[0]


def torch_scores(graph: onnxruntime.InferenceSession, batch: dict[str, Any]) -> np.ndarray:
    given = {"input_ids": batch[INPUT_IDS], "attention_mask": batch[IS_SUBWORD]}
    # The optimiser may turn the inputs into 32-bit integers.
    types = {one.name: np.int32 if "int32" in one.type else np.int64 for one in graph.get_inputs()}
    inputs = {name: given[name].astype(kind) for name, kind in types.items()}
    return graph.run([EMISSIONS], inputs)[0][batch[IS_WORD_START]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--text", required=True, help="a labelled file")
    options = parser.parse_args()
    torch.set_num_threads(1)
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        contestants, fused = {}, {}
        for precision, graph in torch_graphs(options.model, scratch).items():
            own = scratch / f"own-{precision}"
            export(options.model, own, "cpu", int8=precision == "int8", overwrite=False)
            contestants[f"own {precision}"] = own_scores, session(own / GRAPH_FILE)
            contestants[f"torch {precision}"] = torch_scores, session(graph)
            nodes = onnx.load(graph).graph.node
            fused[precision] = Counter(node.op_type for node in nodes if node.domain)
        network = exported.load(scratch / "own-int8", threads=1).predictor.network

    sentences = fixed_sample(read_labelled(options.text), SENTENCES)
    windows = [window for sentence in sentences for window in network.windows(sentence, ())]
    batches = [
        network._inputs([windows[index] for index in batch]) for batch in network._batches(windows)
    ]
    seconds = dict.fromkeys(contestants, 0.0)
    scores: dict[str, list[np.ndarray]] = {name: [] for name in contestants}
    for run, graph in contestants.values():
        run(graph, batches[0])  # The first call is slower than any other.
    # They take turns at each batch, so that other work on the machine slows all alike.
    for batch in batches:
        for name, (run, graph) in contestants.items():
            started = time.process_time()
            scores[name].append(run(graph, batch))
            seconds[name] += time.process_time() - started

    exact = np.concatenate(scores["own fp32"])
    errors = {
        name: float(np.linalg.norm(np.concatenate(found) - exact) / np.linalg.norm(exact))
        for name, found in scores.items()
    }
    figures = {
        "onnxruntime": version("onnxruntime"),
        "sentences": len(sentences),
        "subwords": sum(len(window.ids) for window in windows),
        "with_padding": sum(batch[INPUT_IDS].size for batch in batches),
        "cpu_seconds": seconds,
        "relative_error_of_tag_scores": errors,
        "operators_fused_in_torchs_graph": fused,
    }
    record("onnx_graph", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
