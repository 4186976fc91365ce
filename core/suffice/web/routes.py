"""The page's own requests. They are no public interface."""

import json
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from suffice.base.errors import InputError, SufficeError
from suffice.files.seat import RowTakenError
from suffice.web import rows
from suffice.web.desk import Desk
from suffice.web.guard import FILES_PREFIX

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}
_LONGEST_TEXT = 500
Endpoint = Callable[[Request], Awaitable[Response]]


def application(desk: Desk, token: str) -> Starlette:
    def answer(body: Mapping[str, Any]) -> dict[str, Any]:
        tab, row, label = (_text(body, key) for key in ("tab", "row", "label"))
        return desk.answer(tab, row, label, new_class=body.get("new_class") is True, seen=_count(body, "seen") or 0)

    def download(body: Mapping[str, Any]) -> Response:
        if body.get("format") not in ("csv", "xlsx", "parquet", "jsonl"):
            raise InputError("Choose CSV, Excel, Parquet or JSON lines.")
        name, content, guarded = desk.exported(body["format"])
        headers = {"X-Suffice-Name": quote(name, errors="replace"), "X-Suffice-Guarded": str(guarded)}
        return Response(content, media_type="application/octet-stream", headers=headers)

    def image(request: Request) -> Response:
        try:
            return Response(
                rows.image(desk.job, request.path_params["row"], request.path_params["column"]), media_type="image/jpeg"
            )
        except InputError as error:
            return JSONResponse({"error": str(error)}, 404)

    actions: dict[str, Callable[[Mapping[str, Any]], Any]] = {
        "view": lambda body: desk.view(_text(body, "tab")),
        "answer": answer,
        "skip": lambda body: desk.answer(_text(body, "tab"), _text(body, "row"), None),
        "undo": lambda body: desk.undo(_text(body, "tab"), _count(body, "event")),
        "audit": lambda body: desk.audit(_text(body, "tab"), _count(body, "size")),
        "settings": lambda body: desk.configure(_text(body, "tab"), body),
        "history": lambda body: rows.history_page(desk.job, desk.person, _count(body, "before")),
        "row": lambda body: rows.shown(desk.job, rows.position(desk.job, _text(body, "row"))),
        "export": download,
    }
    routes = _page(f"{FILES_PREFIX}{token}")
    routes += [Route(f"/api/{name}", _action(action), methods=["POST"]) for name, action in actions.items()]
    return Starlette(routes=[*routes, Route("/image/{row}/{column:int}", image)])


def _page(folder: str) -> list[Route]:
    """Only the HTML is a template. Scripts and styles are served exactly as they are written."""
    html = Template((_STATIC / "index.html").read_text(encoding="utf-8")).substitute(files=folder)
    files = [path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES]
    return [
        Route("/", _file(html.encode(), "text/html")),
        *(Route(f"{folder}/{path.name}", _file(path.read_bytes(), _MEDIA_TYPES[path.suffix])) for path in files),
    ]


def _file(content: bytes, media_type: str) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return endpoint


def _action(action: Callable[[Mapping[str, Any]], Any]) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        try:
            body = json.loads(await request.body())
        except (ValueError, RecursionError):
            body = None
        try:
            if not isinstance(body, dict):
                raise InputError("The request must be a JSON object.")
            reply = await run_in_threadpool(action, body)
        except RowTakenError as error:
            return JSONResponse({"error": str(error)}, 409)
        except SufficeError as error:
            return JSONResponse({"error": str(error)}, 400 if isinstance(error, InputError) else 500)
        return reply if isinstance(reply, Response) else Response(json.dumps(reply), media_type="application/json")

    return endpoint


def _text(body: Mapping[str, Any], key: str) -> str:
    value = body.get(key)
    if not isinstance(value, str) or not value.strip() or len(value) > _LONGEST_TEXT:
        raise InputError(f"The {key} must be a text of 1 to {_LONGEST_TEXT} characters.")
    return value.encode("utf-8", "replace").decode()


def _count(body: Mapping[str, Any], key: str) -> int | None:
    value = body.get(key)
    if value is not None and (not isinstance(value, int) or value < 0):
        raise InputError(f"The {key} must be a whole number of 0 or more.")
    return value
