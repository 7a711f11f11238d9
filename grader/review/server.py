"""Serves the review desk on this machine alone."""

import gc
import logging
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from werkzeug.serving import make_server

from grader.errors import UserError
from grader.review.app import create_app
from grader.review.desk import ReviewDesk
from grader.review.publishing import BackgroundPublisher

HOST = "127.0.0.1"


@contextmanager
def serving(desk: ReviewDesk, port: int = 0, announce: Callable[[str], None] = print) -> Iterator[str]:
    """Yields the link. At the end it publishes what is left, and raises UserError if that fails."""
    lock, token = threading.Lock(), secrets.token_urlsafe(24)

    def prepare() -> None:
        """Works out ahead of time what the next page will need."""
        with lock, suppress(UserError):  # the next page meets the same error, and shows it
            desk.live.refresh()
        for student in list(desk.live.students.values()):
            with lock:
                desk.questions.answers(student)
                desk.questions.held(student)

    prepare()
    gc.freeze()  # or Python would now and then stop a page for a second, to look through the whole class
    publisher = BackgroundPublisher(desk.live.out, prepare)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # its log of requests would show the token
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UserError(
            f"Port {port} cannot be used: {error.strerror}. Choose another with --port."
        ) from error
    with listener:
        app = create_app(desk, token, publisher, lock)
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        port = listener.getsockname()[1]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    publisher.start()
    try:
        yield f"http://{HOST}:{port}/{token}/"
    finally:
        server.shutdown()
        if publisher.state != "current":
            announce("Bringing the reports up to date...")
        publisher.stop()
        gc.unfreeze()
    if publisher.state == "waiting":
        announce("Every decision is saved. The run that is going, or else the next, updates the reports.")
    if publisher.state == "failed":
        raise UserError(f"Every decision is saved, but the reports are not up to date. {publisher.problem}")
