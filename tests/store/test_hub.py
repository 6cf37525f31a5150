"""The Hub's real client, against a stand-in on loopback."""

import os
import subprocess
import sys

import pytest

from demoner import DemonerError, Tagger
from tests.helpers import FIXTURES
from tests.mock_hub import stand_in

MODELS = FIXTURES / "models"
# The client reads its address when it is imported, so it gets a process of its own.
ROUND_TRIP = """
import sys, pytest
from demoner import DemonerError, Tagger
from demoner.cli import main
texts = ["Ada King left New York. Bo's home is Paris."]
first, second, export = (Tagger.from_pretrained(path) for path in sys.argv[1:])
assert first.push_to_hub("me/v1.0", allow_text=True).endswith("1")
second.push_to_hub("me/v1.0")
export.push_to_hub("me/open", private=False, allow_text=True)
with pytest.raises(DemonerError, match="exists and is public"):
    second.push_to_hub("me/open")
assert Tagger.from_pretrained("me/v1.0").predict(texts) == second.predict(texts)
assert Tagger.from_pretrained("me/v1.0", revision="1").predict(texts) == first.predict(texts)
assert Tagger.from_pretrained("me/open").predict(texts) == export.predict(texts)
assert main(["predict", "--model", "me/v1.0", "--revision", "1", "--text", texts[0]]) == 0
assert main(["predict", "--model", "modles/mine", "--text", "a"]) == 2
"""


def test_a_model_goes_to_the_hub_and_comes_back_at_any_revision(tmp_path):
    models = [MODELS / name for name in ("v3-terms", "v3-cuts", "export-v1")]
    with stand_in() as hub:
        own = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "HF_TOKEN": "hf_test"}
        own |= {"NO_PROXY": "127.0.0.1", "HF_HUB_DISABLE_XET": "1"}
        command = [sys.executable, "-c", ROUND_TRIP, *models]
        done = subprocess.run(
            command, env=os.environ | own, cwd=tmp_path, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    assert '"text": "home"' in done.stdout and "demoner model: no such folder" in done.stderr
    assert {name: repo["private"] for name, repo in hub.repos.items()} == {
        "me/v1.0": True,
        "me/open": False,
    }
    assert ["terms.json" in files for files in hub.repos["me/v1.0"]["commits"]] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("name", "held"),
    [
        ("v2-fixed", "labelled sentences"),
        ("v3-related", "raw text"),
        ("v3-terms", "a list of terms"),
    ],
)
def test_a_model_that_holds_text_is_not_uploaded_unasked(name, held, monkeypatch):
    monkeypatch.setattr(
        "huggingface_hub.HfApi.create_repo", lambda *_, **__: pytest.fail("uploaded")
    )
    with pytest.raises(DemonerError, match=f"holds {held}.*allow_text=True"):
        Tagger.from_pretrained(MODELS / name).push_to_hub("me/model")


def test_a_path_under_a_local_folder_is_never_looked_for_on_the_hub(cli, tmp_path):
    (tmp_path / "runs").mkdir()
    for name in ("runs/typo", "./absent/typo"):
        done = cli("predict", "--model", name, "--text", "a")
        assert done.refused("no such folder") and "Hub" not in done.err
