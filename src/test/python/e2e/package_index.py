"""A package index on loopback, with tiny wheels that the tests make."""

import base64
import hashlib
import http.server
import io
import os
import threading
import zipfile
from pathlib import Path


def wheel_bytes(name, version, requires=(), source="", tag="py3-none-any", padding=0):
    """The file's name and content. Its one module has the package's name, and VERSION."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files = {
        f"{module}/__init__.py": f"VERSION = {version!r}\n{source}",
        f"{module}/unused.py": "",
        f"{module}/padding": os.urandom(padding),
        f"{info}/METADATA": metadata + "".join(f"Requires-Dist: {one}\n" for one in requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return f"{module}-{version}-{tag}.whl", content.getvalue()


def wheel(folder, name, version, **details):
    """Writes a wheel for a session to upload, and returns its path."""
    file, content = wheel_bytes(name, version, **details)
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, file).write_bytes(content)
    return Path(folder, file)


class PackageIndex:
    """With a password, `url` holds it and every request needs it."""

    def __init__(self, password=None):
        self.files = {}
        self.requests = []
        self.down = False
        self._stalls = {}
        self._login = password and "Basic " + base64.b64encode(f"ci:{password}".encode()).decode()
        index = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                index._serve(self)

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # Tests kill its clients.
        login = f"ci:{password}@" if password else ""
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{login}{self.address}/simple"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for stall in self._stalls.values():
            stall.released.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, name, version="1.0", **details):
        """Publishes a wheel, and returns its SHA-256."""
        return self.add_file(name, *wheel_bytes(name, version, **details))

    def add_file(self, name, file, content):
        self.files[file] = (name, content)
        return hashlib.sha256(content).hexdigest()

    def stall(self, path):
        """Requests for the path hang. `reached` is set by the first, and `released` ends it."""
        self._stalls[path] = _Stall()
        return self._stalls[path]

    def _serve(self, request):
        self.requests.append(request.path)
        if stall := self._stalls.get(request.path):
            stall.reached.set()
            stall.released.wait(120)
        if self.down:
            request.close_connection = True
            return
        status, body = self._answer(request)
        request.send_response(status)
        request.send_header("Content-Type", "text/html")
        request.send_header("Content-Length", str(len(body)))
        request.end_headers()
        if request.command == "GET":
            request.wfile.write(body)

    def _answer(self, request):
        if self._login and request.headers.get("Authorization") != self._login:
            return 401, b""
        kind, _, name = request.path.strip("/").partition("/")
        if kind == "files" and name in self.files:
            return 200, self.files[name][1]
        if kind == "files" and name.removesuffix(".metadata") in self.files:
            with zipfile.ZipFile(io.BytesIO(self.files[name[: -len(".metadata")]][1])) as archive:
                return 200, archive.read(next(n for n in archive.namelist() if "METADATA" in n))
        links = [
            f'<a href="/files/{file}#sha256={hashlib.sha256(content).hexdigest()}"'
            + (' data-core-metadata="true"' if file.endswith(".whl") else "")
            + f">{file}</a>"
            for file, (package, content) in list(self.files.items())
            if package == name
        ]
        return (200, "\n".join(links).encode()) if links else (404, b"")


class _Stall:
    def __init__(self):
        self.reached = threading.Event()
        self.released = threading.Event()
