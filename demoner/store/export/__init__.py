"""A tagger as one ONNX graph. Writing one needs torch; loading and running it do not."""
