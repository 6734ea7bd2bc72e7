"""A stand-in for an OIDC provider."""

import json
import math
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import jwt

from .credentials import new_key


class Provider:
    """On loopback: discovery, a key set, and a device login whose refresh tokens work once."""

    AUDIENCE = "hearth"
    LOGIN_USER = "notebook"
    LOGIN_TOKEN_SECONDS = 3

    def __init__(self, tls=None):
        """With an SSLContext as `tls`, it speaks HTTPS."""
        self.keys = {"first": new_key("rsa")}
        self.available = True
        self._grant = None
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.answer(200, provider._document(self.path))

            def do_POST(self):
                form = self.rfile.read(int(self.headers["Content-Length"])).decode()
                self.answer(*provider._login(self.path, dict(parse_qsl(form))))

            def answer(self, status, document):
                body = json.dumps(document).encode()
                self.send_response(status if provider.available else 503)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def token(self, user, *groups, key_id="first", key=None, algorithm="RS256", **changed):
        """A claim that is changed to None is left out."""
        now = int(time.time())
        claims = {"iss": self.url, "aud": self.AUDIENCE, "iat": now - 120, "exp": now + 3600}
        claims |= {"sub": user, "groups": groups, **changed}
        return jwt.encode(
            {name: value for name, value in claims.items() if value is not None},
            None if algorithm == "none" else key or self.keys[key_id],
            algorithm,
            headers={"kid": key_id},
        )

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def _document(self, path):
        if path == "/keys":
            as_jwk = jwt.algorithms.RSAAlgorithm.to_jwk
            keys = self.keys.copy().items()
            return {"keys": [as_jwk(key.public_key(), True) | {"kid": id} for id, key in keys]}
        return {
            "issuer": self.url,
            "jwks_uri": f"{self.url}/keys",
            "device_authorization_endpoint": f"{self.url}/device",
            "token_endpoint": f"{self.url}/token",
        }

    def _login(self, path, form):
        if path == "/device":
            self._grant = secrets.token_urlsafe()
            return 200, {"device_code": self._grant, "user_code": "A", "verification_uri": self.url}
        field = "refresh_token" if form["grant_type"] == "refresh_token" else "device_code"
        if form[field] != self._grant:
            return 400, {"error": "invalid_grant"}
        self._grant = secrets.token_urlsafe()
        expiry = math.ceil(time.time()) + self.LOGIN_TOKEN_SECONDS
        return 200, {
            "access_token": self.token(self.LOGIN_USER, "hearth-user", exp=expiry),
            "expires_in": self.LOGIN_TOKEN_SECONDS,
            "refresh_token": self._grant,
        }
