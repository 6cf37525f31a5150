"""The names of an exported graph's inputs and outputs."""

INPUT_IDS = "input_ids"
IS_SUBWORD = "is_subword"
IS_WORD_START = "is_word_start"

EMISSIONS = "emissions"
CRF_OUTPUTS = ("crf_start", "crf_step", "crf_end")
