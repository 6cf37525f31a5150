"""The names in an exported folder and its graph."""

GRAPH_FILE = "model.onnx"
DATA_FILE = "model.onnx.data"
TOKENIZER_FILE = "tokenizer.json"

INPUTS = ("input_ids", "is_subword", "is_word_start")
EMISSIONS = "emissions"
CRF_OUTPUTS = ("crf_start", "crf_step", "crf_end")
