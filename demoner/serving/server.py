"""The HTTP interface of `demoner serve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field
from starlette.datastructures import Headers

import demoner
from demoner.api.tagger import Tagger
from demoner.errors import DemonerError
from demoner.io.writers import doccano_spans
from demoner.runtime import web
from demoner.runtime.reporting import notice
from demoner.serving.batching import Batcher, Found, QueueFullError
from demoner.serving.label_studio import MODEL_VERSION, Project
from demoner.text.sentence import Entity

_PAGE = Path(__file__).with_name("try.html")


class Texts(BaseModel):
    texts: list[str] = Field(examples=[["Ada Lovelace met Charles Babbage in London."]])
    threshold: float = Field(0, ge=0, le=1, strict=True, description="The lowest score to keep.")


class Entities(BaseModel):
    entities: list[list[Entity]] = Field(description="For each text, in order.")


class Document(BaseModel):
    text: str


class Refusal(BaseModel):
    detail: str


class Setup(BaseModel):
    config: str = Field(alias="schema")


class Tasks(BaseModel):
    tasks: list[dict[str, Any]]
    label_config: str


_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning}
    for status, meaning in {
        401: "The key is missing or wrong.",
        413: "The body is too large.",
        422: "The body is malformed.",
        503: "Too many requests are waiting.",
    }.items()
}


def make_app(tagger: Tagger, *, key: str, max_bytes: int, max_waiting: int) -> FastAPI:
    app = web.new_app(title="demoner", version=demoner.__version__, responses=_REFUSALS)
    batcher = Batcher(tagger.predict, max_waiting)

    def check(path: str, headers: Headers) -> web.Json | None:
        if not key or path == "/health" or web.has_key(headers, key):
            return None
        cause = "give the server's key, as in 'Authorization: Bearer KEY'"
        return web.refusal(401, cause, www_authenticate='Basic realm="demoner", Bearer')

    app.add_middleware(web.Guard, check=check, max_bytes=max_bytes)

    async def tag(texts: list[str]) -> Found:
        try:
            return await batcher.tag(texts)
        except QueueFullError as error:
            raise HTTPException(503, str(error), {"Retry-After": "1"}) from None
        except Exception as error:  # Its message may quote the text, so only its kind is told.
            notice(f"tagging failed with {type(error).__name__}")
            raise HTTPException(500, f"tagging failed with {type(error).__name__}") from None

    @app.post("/entities", response_model=Entities)
    async def entities(body: Texts) -> web.Json:
        """Offsets are code points into each text, with `end` exclusive."""
        kept = [
            [asdict(entity) for entity in found if (entity.score or 0) >= body.threshold]
            for found in await tag(body.texts)
        ]
        return web.Json({"entities": kept})

    @app.post("/entities/doccano")
    async def doccano(body: Document) -> web.Json:
        """doccano cannot put its text into a list, and counts offsets in UTF-16 units."""
        (found,) = await tag([body.text])
        spans = [
            {"start_offset": start, "end_offset": end, "label": label}
            for start, end, label in doccano_spans(body.text, found)
        ]
        return web.Json(spans)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "UP"}

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(_PAGE.read_text("utf-8"))

    @app.post("/setup", tags=["Label Studio"])
    async def setup(body: Setup) -> dict[str, str]:
        project = _project(body.config)
        if lacking := project.lacking(tagger.labels):
            notice(f"the Label Studio project has no label for {', '.join(lacking)}")
        return {"model_version": MODEL_VERSION}

    @app.post("/predict", tags=["Label Studio"])
    async def predict(body: Tasks) -> web.Json:
        project = _project(body.label_config)
        found = await tag([project.text_of(task) for task in body.tasks])
        return web.Json({"results": [project.prediction(row) for row in found]})

    @app.post("/webhook", tags=["Label Studio"])
    async def webhook() -> dict[str, str]:
        """Label Studio reports each annotation here. The server does not train on them."""
        return {"status": "ignored"}

    return app


def _project(config: str) -> Project:
    try:
        return Project.of(config)
    except DemonerError as error:
        raise HTTPException(422, str(error)) from None
