"""`demoner icl RAW`: a language model labels text."""

from tests.helpers import TINY, json_lines
from tests.mock_server import TEST, right_answer


def test_raw_text_is_labelled_from_types_alone_and_trains_a_tagger(cli, write, server):
    raw = write('{"text": "Ada left Oslo.", "id": 7}\n{"text": ""}\n{"text": "Rain fell."}\n')
    ask = ["icl", raw, "--llm", "m", "--base-url", server.url, "--retries", 0]
    ask += ["--concurrency", 1]
    server.answer = lambda body: 500 if "Rain" in str(body) else right_answer(body)
    stopped = cli(*ask, "--types", "PER, LOC")
    assert stopped.refused("request failed") and "making 2 requests" in stopped.err
    server.answer = right_answer
    done = cli(*ask, "--types", "PER,LOC")
    assert "making 1 request; 1 more" in done.err and "Examples" not in str(server.bodies)
    first, empty, last = json_lines(done.out)
    assert first["id"] == 7 and empty["entities"] == last["entities"] == []
    assert first["entities"][1] == {
        "start": 9,
        "end": 13,
        "text": "Oslo",
        "label": "LOC",
        "score": 1,
    }
    weak = write(done.out, "weak.jsonl")
    assert cli("train", "--weak", weak, "--encoder", TINY, "--epochs", 1, "--rounds", 1).code == 0
    assert cli(*ask, "--train", write(TEST, "train.conll")).out == done.out
    assert "Examples" in str(server.bodies[-1]) and cli(*ask).refused("--train", "--types")
