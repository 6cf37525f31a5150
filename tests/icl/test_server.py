"""The client and the methods, against a mock server on loopback."""

import json
import re
import socket
import sys
import threading

import pytest
from jsonschema import Draft202012Validator

import demoner
from tests.helpers import EXAMPLE, FIXTURES, TINY, json_lines
from tests.mock_server import KEY, TEST, right_answer

TRAIN = EXAMPLE / "train.conll"


@pytest.fixture
def icl(cli, write, server):
    fixed = ["--train", TRAIN, "--test", write(TEST), "--llm", "m", "--base-url", server.url]
    return lambda *flags: cli("icl", *fixed, "--json", *flags)


@pytest.mark.parametrize(
    ("method", "requests"),
    [
        ("vanilla", 3),
        ("duplicated", 3),
        ("multi-qa", 3),
        ("single-type", 12),
        ("self-consistency", 15),
        ("lsp", 3),
    ],
)
def test_every_method_scores_right_answers_and_pays_once(icl, server, method, requests):
    first, again = (json.loads(icl("--method", method).out) for _ in range(2))
    assert first == again and len(server.bodies) == requests
    assert (first["f1"], first["unparsed"], first["prompt_tokens"]) == (1, 0, 100)
    assert first["seconds_per_sentence"] > 0 and 0 < first["lspi"] <= 1
    if method == "multi-qa":
        assert [len(body["messages"]) for body in server.bodies] == [1, 3, 5]


def test_the_methods_and_strategies_change_the_demonstrations(icl, server):
    def examples(*flags):
        zones = icl("--print-prompt", *flags).out.split("# ")
        assert zones[-1] == "Your turn\nSentence: Ada left Oslo\nEntities:\n"
        return zones[3].removeprefix("Examples\n").strip().split("\n\n")

    plain = examples()
    assert examples("--method", "duplicated", "--duplicates", 2) == plain * 3
    assert len(examples("--method", "lsp", "--keep-empty-copies")) == 4 * len(plain)
    assert examples("--strategy", "lsp") == examples("--method", "lsp")
    assert examples("--strategy", "popular")[0].startswith("Sentence: Marie Curie left")
    assert len(examples("--strategy", "sbert", "--retrieval-model", TINY)) == 1
    for masked, shown in zip(examples("--mask-sentences"), plain, strict=True):
        assert masked.startswith("Sentence: *** ***") and masked.endswith(shown.split("\n")[1])
    assert examples("--label-accuracy", 0) != examples("--label-accuracy", 1)
    assert "- PER: a name\n" in icl("--print-prompt", "--descriptions", "PER=a name").out
    assert server.bodies == []


def test_self_consistency_keeps_the_majority(server):
    server.answer = lambda body: ['[["Ada", "PER"]]', '[["Ada", "ORG"], ["left", "LOC"]]'][
        body["seed"] % 2
    ]
    tagger = demoner.LLMTagger(train=TRAIN, llm="m", base_url=server.url, method="self-consistency")
    assert tagger.predict(["", " Ada left."]) == [[], [demoner.Entity(1, 4, "Ada", "PER", 0.6)]]


def test_faults_in_answers_are_counted_and_shown(icl, server):
    answers = iter([None, "I would rather not.", '[["Rain", "WEATHER"], ["Snow", "LOC"]]'])
    server.answer = lambda body: next(answers)
    outcome = icl("--concurrency", 1)
    found = json.loads(outcome.out)
    assert [found[name] for name in ("unparsed", "unknown_types", "absent_mentions")] == [2, 1, 1]
    assert "could not be read: 2" in outcome.err and "WEATHER" in outcome.err


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_failure_is_retried(icl, server, status):
    server.answer = lambda body: status if len(server.bodies) <= 2 else right_answer(body)
    assert json.loads(icl("--concurrency", 1).out)["f1"] == 1


@pytest.mark.parametrize(
    ("answer", "complaint", "cause"),
    [
        (500, "broken", "request failed"),
        (401, "bad key", "refused the key in OPENAI_API_KEY"),
        (404, "no such model", "request failed"),
        ({"choices": []}, "", "holds no answer"),
        ({}, "", "holds no answer"),
    ],
)
def test_a_failed_request_is_an_error_and_finished_answers_are_kept(
    icl, server, tmp_path, answer, complaint, cause
):
    server.complaint = complaint
    server.answer = lambda body: answer if "Rain" in str(body) else right_answer(body)
    outcome = icl("--retries", 1)
    assert outcome.refused(cause) and outcome.out == "" and KEY not in outcome.err
    server.answer, server.bodies = right_answer, []
    assert json.loads(icl().out)["f1"] == 1 and len(server.bodies) == 1
    assert server.keys == {f"Bearer {KEY}"}
    assert all(KEY not in file.read_text() for file in (tmp_path / "cache").rglob("*.json"))


def test_a_silent_server_times_out(icl, server):
    release = threading.Event()
    server.answer = lambda body: release.wait(20) and ""
    outcome = icl("--timeout", 0.1, "--retries", 0)
    release.set()
    assert outcome.refused("no answer in 0.1 seconds")


def test_an_unreachable_server_is_named(cli, server):
    with socket.socket() as unused:  # Bound by this test and never listening.
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        flags = ["--types", "PER", "--text", "Ada", "--llm", "m", "--retries", 0]
        assert cli("icl", *flags, "--base-url", address).refused(address, "cannot reach")


def test_as_many_requests_are_in_flight_as_asked_for(icl, server):
    """The server holds its answers until three requests wait, and gives a fourth time to come."""
    counts, changed = {"arrived": 0, "answered": 0, "most": 0}, threading.Condition()

    def answer(body):
        with changed:
            counts["arrived"] += 1
            last_of_three = -(-counts["arrived"] // 3) * 3
            counts["most"] = max(counts["most"], counts["arrived"] - counts["answered"])
            changed.notify_all()
            changed.wait_for(lambda: counts["arrived"] >= last_of_three, timeout=3)
            changed.wait_for(lambda: counts["most"] > 3, timeout=0.1)
            counts["answered"] += 1
        return "[]"

    server.answer = answer
    assert icl("--method", "single-type", "--concurrency", 3).code == 0
    assert counts == {"arrived": 12, "answered": 12, "most": 3}


@pytest.mark.parametrize("method", ["vanilla", "multi-qa"])
@pytest.mark.parametrize("complaint", ["content_filter", "maximum context length"])
def test_a_rejected_request_is_one_failed_record(cli, icl, server, write, method, complaint):
    server.complaint = complaint
    server.answer = lambda body: 400 if "Rain" in str(body) else right_answer(body)
    raw = write("Rain fell.\nAda left.\nRain came.\nAda slept.\n", "raw.txt")
    flags = ["--types", "PER", "--llm", "m", "--base-url", server.url, "--method", method]
    for _ in range(2):  # The second time, only the rejected requests are made.
        done = cli("icl", raw, *flags)
        records = json_lines(done.out)
        assert done.code == 0 and [len(record["entities"]) for record in records] == [0, 1, 0, 1]
        assert [complaint in record.get("error", "") for record in records] == [1, 0, 1, 0]
        assert KEY not in done.out + done.err
    found = json.loads(icl("--method", method).out)
    assert (found["failed"], found["f1"], found["prompt_tokens"]) == (1, 1, 100)


def test_a_server_that_rejects_every_request_is_an_error(icl, server):
    server.answer, server.complaint = lambda body: 400, "maximum context length"
    assert icl().refused("no request got an answer", "past the model's context")


def test_nested_gold_counts_unless_flat(server):
    server.answer = lambda body: '[["University of Veldham", "ORG"], ["Bank of Torland", "ORG"]]'
    for flat, recall in ((False, 0.5), (True, 1)):
        tagger = demoner.LLMTagger(train=TRAIN, llm="m", base_url=server.url, flat=flat)
        scores = tagger.evaluate(FIXTURES / "inputs" / "labels" / "nested_gold.jsonl")
        assert (scores["precision"], scores["recall"]) == (1, recall)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_other_users_cannot_read_the_cache(icl, tmp_path):
    assert icl().code == 0
    assert (tmp_path / "cache" / "demoner" / "answers").stat().st_mode & 0o077 == 0


def test_a_version_1_cache_entry_is_still_found(tmp_path):
    from demoner.icl.requests import CachedModel, Reply, Request

    name = "8e376ada5e6527aacb9f216200b2da502ec04b4bf41c926f89d6bcbf4c5fcb73"
    entry = tmp_path / name[:2] / f"{name}.json"
    entry.parent.mkdir()
    reply = {"text": "[]", "prompt_tokens": 3, "is_cut_off": False, "seconds": 1.5}
    entry.write_text(json.dumps({"format_version": 1, "reply": reply}))
    model = CachedModel("m", lambda: pytest.fail("the model was called"), tmp_path)
    assert model.ask([Request(("hello",), 8)]) == [Reply(**reply)]


def reply(content, finish_reason="stop", tokens=None, **more):
    choice = {"message": {"content": content, **more}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": tokens}}


MUSING = 'The sentence is about weather. Could it be [["Rain", "PER"]]? Or perhaps'


@pytest.mark.parametrize(
    ("failed", "cause"),
    [
        (reply("[]", "content_filter"), "content_filter"),
        (reply(None, refusal="I cannot."), "refused by the model"),
        (reply(""), "an empty answer"),
        (reply(None, "length", reasoning_content=MUSING), "cut off while reasoning"),
        (reply(f"<think>{MUSING}", "length"), "cut off while reasoning"),
        (reply(MUSING, "length"), "cut off while reasoning"),
    ],
)
def test_a_failed_generation_is_counted_by_name_and_asked_again(icl, server, failed, cause):
    server.answer = lambda body: failed
    assert icl().refused("no request got an answer", cause)
    server.answer = lambda body: failed if "Rain" in str(body) else right_answer(body)
    outcome = icl()
    assert json.loads(outcome.out).items() >= {"failed": 1, "precision": 1}.items()
    assert cause in outcome.err
    server.answer, server.bodies = right_answer, []
    assert json.loads(icl().out)["failed"] == 0 and len(server.bodies) == 1


@pytest.mark.parametrize("before", ["", "Sure! Here they are:\n", f"{MUSING}</think>"])
def test_the_whole_items_of_a_cut_off_answer_still_count(icl, server, before):
    server.answer = lambda body: reply(f'{before}[["Ada", "PER"], ["Os', "length")
    assert json.loads(icl().out)["per_type"]["PER"]["recall"] == 1


def test_a_reasoning_model_gets_the_parameters_that_it_takes(icl, server):
    def answer(body):
        for name in body.keys() & {"max_tokens", "temperature"}:
            server.complaint = f"Unsupported parameter: '{name}' is not supported with this model."
            return 400
        return right_answer(body)

    server.answer = answer
    outcome = icl("--concurrency", 1)
    assert json.loads(outcome.out)["f1"] == 1 and "takes no temperature" in outcome.err
    assert len(server.bodies) == 5 and server.bodies[-1]["max_completion_tokens"] == 256


@pytest.mark.parametrize(("tokens", "warns"), [(64, True), (300, False), (None, False)])
def test_a_prompt_that_the_server_shortened_is_warned_of(icl, server, tokens, warns):
    server.answer = lambda body: reply("[]", tokens=tokens)
    assert ("may have shortened" in icl().err) == warns


def test_json_answers_ask_for_a_schema_that_the_examples_obey(icl, server):
    assert json.loads(icl().out)["f1"] == 1 and "response_format" not in server.bodies[0]
    server.answer = lambda body: json.dumps(
        {"entities": [{"mention": m, "type": t} for m, t in json.loads(right_answer(body))]}
    )
    assert json.loads(icl("--answers", "json").out)["f1"] == 1 and len(server.bodies) == 6
    schema = server.bodies[-1]["response_format"]["json_schema"]["schema"]
    shown = re.findall("(?m)^Entities: (.+)", server.bodies[-1]["messages"][0]["content"])
    assert shown and all(Draft202012Validator(schema).is_valid(json.loads(x)) for x in shown)
    assert not Draft202012Validator(schema).is_valid({"entities": [{"mention": "a", "type": "X"}]})


def test_a_description_may_hold_commas(icl):
    prompt = icl("--print-prompt", "--descriptions", "PER=a person, real or not,LOC=a place").out
    assert "- PER: a person, real or not\n- LOC: a place\n" in prompt
