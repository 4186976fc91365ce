"""Serves the page to this machine alone."""

import contextlib
import secrets
import socket
import sys
import threading
import webbrowser

import uvicorn

from suffice.base.errors import InputError
from suffice.files.job import FileJob
from suffice.web.desk import Desk
from suffice.web.guard import Guard
from suffice.web.routes import application


def serve(job: FileJob, person: str, port: int, open_browser: bool) -> None:
    """Run until Ctrl-C."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot use port {port} ({error}). Choose another, or leave --port out.") from error
    # A request would otherwise wait its turn behind the refit, many times over.
    sys.setswitchinterval(0.0005)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    desk, token, port = Desk(job, person), secrets.token_urlsafe(24), listener.getsockname()[1]
    app = Guard(application(desk, token), token, port)
    config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2)
    address = f"http://127.0.0.1:{port}/?token={token}"
    print(f"Label in your browser at {address}")
    print(f"Answers are saved in {job.path} as you give them. Ctrl-C ends the server.", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    with listener, contextlib.closing(desk.planner), contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
