"""Serve the built book on this computer alone: ``python -m tools.serve [PORT]``."""

import argparse
import sys
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .notebooks import BOOK

# A browser refuses a module of any other type, and Windows' own list may say text/plain.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}


class _Handler(SimpleHTTPRequestHandler):
    extensions_map = _TYPES

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # So that a new build shows at once.
        super().end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):  # The reader has left the page.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


def server(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    """A server of `folder` on loopback. Port 0 is any that is free."""
    return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))


def main() -> None:
    """Serve until Ctrl-C."""
    parser = argparse.ArgumentParser(description="Serve the built book on this computer.")
    # A browser files saved answers under the port, so another is never picked silently.
    parser.add_argument("port", type=int, nargs="?", default=8000)
    port = parser.parse_args().port
    if not (BOOK / "index.html").exists():
        sys.exit("There is no book to serve yet. Build it with: make book")
    try:
        running = server(BOOK, port)
    except OSError as error:
        sys.exit(f"Port {port} cannot be used ({error.strerror}). Try: make serve PORT={port + 1}")
    print(f"The book is at http://127.0.0.1:{running.server_port}/ (Ctrl-C stops it).", flush=True)
    with running, suppress(KeyboardInterrupt):
        running.serve_forever()


if __name__ == "__main__":
    main()
