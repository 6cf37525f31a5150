"""Stored records open whole, whatever has since happened to the settings."""

import json
import shutil

from demoner.experiments.cells import Cell
from demoner.experiments.migrations import migrated
from demoner.experiments.records import Results
from tests.helpers import FIXTURES

TODAY = Cell.of({}).stored


def without(*keys):
    return {key: value for key, value in TODAY.items() if key not in keys}


def test_a_current_record_is_left_as_it_is():
    for values in ({}, {"llm": "any"}, {"predictions": "theirs.jsonl"}):
        assert migrated(Cell.of(values).stored) == Cell.of(values).stored


def test_a_record_from_before_recasing_had_none_of_the_later_parts():
    settings = migrated(without("recase", "margin", "word_state", "swap_mentions"))
    had = {"recase": False, "margin": 0, "word_state": "first", "swap_mentions": 0}
    assert settings == TODAY | had != TODAY


def test_a_later_setting_takes_its_neutral_value():
    assert TODAY["try_nothing"] and not migrated(without("try_nothing"))["try_nothing"]


def test_the_first_records_are_not_passed_off_as_having_a_factored_head():
    records = Results(FIXTURES / "experiment-v1").records()
    taggers = [record["settings"] for record in records if record["kind"] == "tagger"]
    assert {(one["factor_head"], one["head_dropout"]) for one in taggers} == {(False, 0)}
    assert all(one.keys() >= TODAY.keys() for one in taggers)


def test_a_removed_setting_recipe_or_strategy_is_still_reported(report, tmp_path):
    shutil.copytree(FIXTURES / "experiment-v1", tmp_path / "out")
    before = report()[1]
    gone = {"old_setting": 7, "recipe": "old_recipe"}
    for path in tmp_path.glob("out/cells/*.json"):
        record = json.loads(path.read_text())
        if record["settings"]["strategy"] == "popular":
            for part in ("settings", "chosen"):
                record[part] |= gone | {"strategy": "old_strategy"}
            path.write_text(json.dumps(record))
    text, after = report()
    assert [row["f1"] for row in after] == [row["f1"] for row in before]
    assert all(name in text for name in ("old_setting=7", "old_recipe", "old_strategy"))
