"""Build the site, and serve it on loopback with responses that a test can delay or fail."""

import subprocess
import sys
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event

ROOT = Path(__file__).parents[2]


def find_lesson(lesson_number):
    (path,) = ROOT.glob(f"notebooks/{lesson_number}_*.ipynb")
    return path


def run_build(output_directory):
    command = [sys.executable, ROOT / "tools" / "site.py", output_directory]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


class SiteHandler(SimpleHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):  # a page aborts the requests that it no longer needs
            if self.path.endswith(self.server.delayed_suffixes):
                self.server.released.wait()
            if self.path.endswith(self.server.failing_suffixes):
                self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
            else:
                super().do_GET()

    def end_headers(self):
        self.send_header("Cache-Control", "no-cache")  # so that every test's requests arrive
        super().end_headers()

    def log_request(self, code="-", size="-"):
        if code == HTTPStatus.NOT_FOUND:
            self.server.missing_paths.append(self.path)

    def log_message(self, format, *arguments):
        pass


class SiteServer(ThreadingHTTPServer):
    """Serves the site below the server's root, as a teacher's page would be."""

    request_queue_size = 64

    def __init__(self, site_directory):
        super().__init__(("127.0.0.1", 0), partial(SiteHandler, directory=site_directory.parent))
        self.url = f"http://127.0.0.1:{self.server_port}/{site_directory.name}/"
        self.released = Event()
        self.reset()

    def reset(self):
        self.released.set()
        self.released = Event()
        self.delayed_suffixes = self.failing_suffixes = ()
        self.missing_paths = []
