"""Usage: serve_index.py FOLDER LOGIN. Serves FOLDER/wheels as a package index on loopback, and prints its port."""

import base64
import contextlib
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote

folder, login = Path(sys.argv[1]), sys.argv[2]
wheels = folder / "wheels"


class Index(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", kind="text/html", size=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(size or len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_GET(self):
        section, _, name = unquote(self.path).strip("/").partition("/")
        if login and self.headers.get("Authorization") != "Basic " + base64.b64encode(login.encode()).decode():
            self.answer(401)
        elif section == "simple":
            self.list_files(name)
        elif Path(name).name == name and (wheels / name).is_file():
            self.send_file(name)
        else:
            self.answer(404)

    do_HEAD = do_GET

    def list_files(self, project):
        links = ""
        for path in sorted(wheels.glob(project.replace("-", "_") + "-*")):
            if path.suffix in {".whl", ".gz"}:
                yanked = ' data-yanked=""' if Path(f"{path}.yanked").exists() else ""
                links += f'<a href="/files/{quote(path.name)}"{yanked}>{path.name}</a>'
        self.answer(200 if links else 404, f"<!DOCTYPE html><html><body>{links}</body></html>".encode())

    def send_file(self, name):
        with (folder / "downloads.log").open("a") as log:
            print(name, file=log)
        claim = wheels / f"{name}.size"
        size = int(claim.read_text()) if claim.exists() else None
        with contextlib.suppress(ConnectionError):
            self.answer(200, (wheels / name).read_bytes(), "application/octet-stream", size)
        if size:
            time.sleep(600)


server = ThreadingHTTPServer(("127.0.0.1", 0), Index)
print(server.server_port, flush=True)
server.serve_forever()
