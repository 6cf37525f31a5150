import pytest


@pytest.fixture(autouse=True)
def no_upload(monkeypatch):
    """Where the guard on pushing fails, its test must fail before any request is sent."""
    monkeypatch.setattr(
        "huggingface_hub.HfApi.create_repo", lambda *_, **__: pytest.fail("uploaded")
    )
