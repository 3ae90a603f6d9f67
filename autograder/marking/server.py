"""Serve the marking page on loopback, and keep the reports in step with the marks."""

import logging
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from waitress.server import create_server

from autograder.errors import UserError
from autograder.gradebook import open_gradebook
from autograder.marking.app import make_app
from autograder.reports import write_reports

HOST = "127.0.0.1"
PAUSE_SECONDS = 1  # lets a burst of keys share one rewrite
REQUEST_BYTES = 1_000_000
PACKAGE_HOME = Path(__file__).resolve().parents[2]


def serve(folder: Path, port: int) -> None:
    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page of plots is no overload
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_gradebook(folder) as book:
        with _rewriting_reports(folder) as changed, suppress(KeyboardInterrupt):
            app = make_app(folder, token, changed)
            try:
                server = create_server(
                    app, host=HOST, port=port, max_request_body_size=REQUEST_BYTES
                )
            except OSError as error:
                raise UserError(f"Port {port}: {error.strerror}. Choose another --port.") from None
            changed()  # the last server may have been killed between a mark and its rewrite
            link = f"http://{HOST}:{server.effective_port}/{token}/"  # type: ignore[union-attr]
            print(f"Open {link}\nEvery mark is saved at once. Ctrl-C stops the page.", flush=True)
            server.run()
        write_reports(book)
    print(f"\nThe grades, feedback and report in {folder} are up to date.")


@contextmanager
def _rewriting_reports(folder: Path) -> Iterator[Callable[[], None]]:
    """Yields the function to call after a change. A large class takes seconds to rewrite."""
    changed, stopped = threading.Event(), threading.Event()
    command = [sys.executable, "-m", "autograder.reports", str(folder.resolve())]

    def rewrite() -> None:
        while changed.wait() and not stopped.wait(PAUSE_SECONDS):
            changed.clear()
            subprocess.run(command, cwd=PACKAGE_HOME, start_new_session=True)

    thread = threading.Thread(target=rewrite, daemon=True)
    thread.start()
    try:
        yield changed.set
    finally:
        stopped.set()
        changed.set()
        thread.join()
