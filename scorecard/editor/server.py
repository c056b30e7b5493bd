"""The editor's web application. It answers only its own page, on this machine."""

import secrets
from importlib.resources import files
from pathlib import Path
from threading import Lock
from types import UnionType
from typing import Any

import numpy as np
from flask import Flask, Response, abort, render_template, request, send_file, send_from_directory
from pydantic_core import to_json
from werkzeug.exceptions import HTTPException

from scorecard.editor import overview
from scorecard.editor.edits import read_edit
from scorecard.editor.feature_view import feature_view
from scorecard.editor.history import History
from scorecard.errors import ScorecardError

HOST = "127.0.0.1"
_PAGE = Path(__file__).parent / "page"
_HEADERS = {
    # The charts set styles of their own. Nothing comes from anywhere else, and no script is inline.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# Windows takes these from its registry, where they are often wrong.
_TYPES = {".js": "text/javascript", ".css": "text/css"}


def application(history: History, token: str, port: int) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=_PAGE)
    app.config["MAX_CONTENT_LENGTH"] = 1_000_000
    _guard(app, token, port)
    _serve_page(app, token)
    _serve_card(app, history)
    return app


def _guard(app: Flask, token: str, port: int) -> None:
    hosts = {name if port == 80 else f"{name}:{port}" for name in (HOST, "localhost")}

    @app.before_request
    def only_our_page() -> None:
        host = request.headers.get("Host")
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "The editor answers only its own page, at the address that it printed.")
        given = request.args.get("token") or (request.view_args or {}).get("key", "")
        if not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "Open the whole address that scorecard edit printed, with its token.")

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.errorhandler(ScorecardError)
    def not_possible(error: ScorecardError) -> Response:
        return Response(str(error), 422, mimetype="text/plain")


def _serve_page(app: Flask, token: str) -> None:
    """The page's files have the token in their path, so that scripts can import each other."""

    @app.get("/")
    def page() -> str:
        return render_template("index.html", files=f"/page/{token}")

    @app.get("/page/<key>/plotly.js")
    def charts(key: str) -> Response:
        return send_file(str(files("plotly") / "package_data" / "plotly.min.js"), _TYPES[".js"])

    @app.get("/page/<key>/<name>")
    def file(key: str, name: str) -> Response:
        return send_from_directory(_PAGE, name, mimetype=_TYPES.get(Path(name).suffix))


def _serve_card(app: Flask, history: History) -> None:
    turn = Lock()

    def state() -> Response:
        """With the feature on screen, so that an edit takes one request."""
        name, content = request.args.get("feature"), overview.overview(history)
        if name not in history.fit.run.screening.features:
            name = history.fit.run.card.features[0]
        return _json(content | {"feature": feature_view(history.fit.run, name, history.config.feature(name))})

    def current(key: str, kind: type | UnionType) -> Any:
        """A part of the request, if the page that sent it shows the current card."""
        body = request.get_json()
        if not isinstance(body, dict) or not isinstance(body.get(key), kind):
            abort(400, f"The request needs {key}.")
        if body.get("version") != history.version:
            abort(409, "The card was changed in another window. This one now shows it; try again.")
        return body.get(key)

    @app.get("/api/card")
    def card() -> Response:
        with turn:
            return state()

    @app.post("/api/edit")
    def edit() -> Response:
        with turn:
            history.edit(read_edit(current("edit", dict)))
            return state()

    @app.post("/api/history")
    def undo_or_redo() -> Response:
        with turn:
            history.go_to(current("place", int))
            return state()

    @app.post("/api/reason")
    def reason() -> Response:
        with turn:
            history.give_reason(current("name", str | None), current("why", str))
            return state()

    @app.post("/api/save")
    def save() -> Response:
        with turn:
            current("version", int)
            history.save()
            return state()

    @app.get("/api/unsaved")
    def unsaved() -> Response:
        with turn:
            return _json(overview.unsaved(history))

    # A fit never changes, so these two need no turn, and a wide table's evidence holds up no edit.
    @app.get("/api/candidates")
    def candidates() -> Response:
        return _json(overview.candidates(history.fit))

    @app.get("/api/cutoffs")
    def cutoffs() -> Response:
        return _json(overview.cutoffs(history.fit.run))


def _json(content: Any) -> Response:
    text = to_json(content, inf_nan_mode="null", fallback=lambda value: np.asarray(value).tolist())
    return Response(text, mimetype="application/json")
