"""The HTTP interface of `demoner label`, which only its own page may use."""

from collections import Counter
from pathlib import Path
from typing import Any

import regex
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel
from starlette.datastructures import Headers

from demoner.errors import DemonerError
from demoner.labelling.session import BETWEEN_TRAININGS, ConflictError, Session
from demoner.runtime import web
from demoner.text.labels import every_label
from demoner.text.sentence import Entity, cut_words
from demoner.training.checks import FEWEST_MENTIONS

_PAGE = Path(__file__).with_name("page")
# Python's own table follows the Windows registry, where a script may be text/plain. A browser
# does not run a module of that type.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_POLICY = "default-src 'self'; img-src data:; frame-ancestors 'none'"
_MAX_BYTES = 1_000_000
# What can be selected: a word, or one character of a script whose names have no spaces around them.
_BY_CHARACTER = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=SA}"
_PIECE = regex.compile(rf"(?:(?![{_BY_CHARACTER}])(?=[\p{{L}}\p{{N}}])\X)+|(?=\S)\X")


class Chosen(BaseModel):
    id: str


class Answer(Chosen):
    revision: str
    spans: list[tuple[int, int, str]]


class NewType(BaseModel):
    name: str


def _refusal(_: str, headers: Headers) -> web.Json | None:
    """Another site can reach loopback from the browser, also under a name of its own."""
    host = headers.get("host", "")
    is_local = host.partition(":")[0] in ("127.0.0.1", "localhost")
    if is_local and headers.get("origin", f"http://{host}") == f"http://{host}":
        return None
    return web.refusal(403, "only this server's own page may use it")


def _state(session: Session) -> dict[str, Any]:
    counts = Counter(every_label(session.labelled))
    job = session.learner.job if session.learner else None
    return {
        "types": [
            {"name": name, "count": counts[name], "rare": counts[name] < FEWEST_MENTIONS}
            for name in session.progress.types
        ],
        "labelled": len(session.labelled),
        "skipped": len(session.progress.skipped),
        "first_training": BETWEEN_TRAININGS,
        "training_on": len(job.labelled) if job else 0,
        "saving": bool(job and job.save_in),
        "saved_in": session.saved_in,
        "problem": session.problem,
        "curve": session.progress.curve(),
        "file": session.answers.path.name,
    }


def _view(session: Session, key: str | None) -> dict[str, Any]:
    """A sentence as pieces, and its spans as the indices of their first and last pieces."""
    labelled = list(session.answers.by_id)
    earlier = labelled[: labelled.index(key)] if key in labelled else labelled
    view = {"id": key, "previous": earlier[-1] if earlier else None, "state": _state(session)}
    if key is None:
        return view | {"pieces": [], "spans": []}
    sentence = session.sentence(key)
    is_suggested = key not in labelled
    entities = session.suggestions(key) if is_suggested else sentence.entities
    pieces = _pieces(sentence.text, entities)
    spans = []
    for entity in entities:
        inside = [
            index
            for index, piece in enumerate(pieces)
            if entity.start <= piece["start"] and piece["end"] <= entity.end
        ]
        if inside:
            place = {"first": inside[0], "last": inside[-1]}
            spans.append(place | {"label": entity.label, "suggested": is_suggested})
    return view | {
        "pieces": pieces,
        "spans": spans,
        "revision": session.answers.revision(key),
        "source": str(sentence.extra.get("file", "")),
    }


def _pieces(text: str, entities: list[Entity]) -> list[dict[str, Any]]:
    """What can be selected, each with the `gap` of spaces before it. Entities' edges cut them."""
    edges = sorted({edge for entity in entities for edge in (entity.start, entity.end)})
    words = [match.span() for match in _PIECE.finditer(text)]
    pieces = []
    previous_end = 0
    for start, end in cut_words(words, edges):
        gap = text[previous_end:start]
        pieces.append({"start": start, "end": end, "text": text[start:end], "gap": gap})
        previous_end = end
    return pieces


def make_app(session: Session) -> FastAPI:
    """The routes run on the event loop, one at a time, so the session needs no lock."""
    app = web.new_app(openapi_url=None)
    app.add_middleware(web.Guard, check=_refusal, max_bytes=_MAX_BYTES)

    @app.exception_handler(DemonerError)
    @app.exception_handler(OSError)
    def refused(_: Request, error: Exception) -> web.Json:
        return web.refusal(409 if isinstance(error, ConflictError) else 422, str(error))

    @app.get("/")
    async def page() -> FileResponse:
        return await page_file("index.html")

    @app.get("/page/{name}")
    async def page_file(name: str) -> FileResponse:
        if name not in {path.name for path in _PAGE.iterdir() if path.suffix in _MEDIA_TYPES}:
            raise HTTPException(404)
        return FileResponse(
            _PAGE / name,
            media_type=_MEDIA_TYPES[Path(name).suffix],
            headers={"Content-Security-Policy": _POLICY},
        )

    @app.get("/state")
    async def state() -> web.Json:
        session.poll()
        return web.Json(_state(session))

    @app.get("/sentence")
    async def sentence(id: str | None = None) -> web.Json:
        session.poll()
        return web.Json(_view(session, id or session.upcoming()))

    @app.post("/answer")
    async def answer(body: Answer) -> web.Json:
        session.answer(body.id, body.revision, body.spans)
        return await sentence()

    @app.post("/skip")
    async def skip(body: Chosen) -> web.Json:
        session.skip(body.id)
        return await sentence()

    @app.post("/unskip")
    async def unskip() -> web.Json:
        session.unskip()
        return await sentence()

    @app.post("/types")
    async def types(body: NewType) -> web.Json:
        session.add_type(body.name)
        return await state()

    @app.post("/tagger")
    async def tagger() -> web.Json:
        session.save_tagger()
        return await state()

    return app
