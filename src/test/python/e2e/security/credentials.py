"""Certificates and tokens for the tests of authentication."""

import datetime
import hashlib
import secrets
import subprocess

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from harness import ROOT

PEM = serialization.Encoding.PEM


def new_key(kind):
    if kind == "rsa":
        return rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return ec.generate_private_key(ec.SECP256R1())


class Authority:
    """A certificate authority that issues certificates for localhost."""

    def __init__(self, file):
        self.key = new_key("ec")
        self.file = file
        self.name = x509.Name.from_rfc4514_string("CN=Test authority")
        is_authority = x509.BasicConstraints(ca=True, path_length=None)
        usage = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        file.write_bytes(self._sign(self.name, self.key, [is_authority, usage]).public_bytes(PEM))

    def issue(self, kind="rsa", key_format=serialization.PrivateFormat.PKCS8, name=None):
        """A new certificate's serial number, its PEM text, and its key's."""
        key = new_key(kind)
        names = x509.SubjectAlternativeName([name or x509.DNSName("localhost")])
        certificate = self._sign(x509.Name.from_rfc4514_string("CN=localhost"), key, [names])
        key_text = key.private_bytes(PEM, key_format, serialization.NoEncryption())
        return certificate.serial_number, certificate.public_bytes(PEM), key_text

    def _sign(self, subject, key, extensions):
        now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
        builder = x509.CertificateBuilder(
            self.name, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=True)
        for extension in (
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key()),
        ):
            builder = builder.add_extension(extension, critical=False)
        return builder.sign(self.key, hashes.SHA256())


class TokenFile:
    """Edits a token file by hand, in the format that docs/operating/security.md gives."""

    def __init__(self, path):
        self.path = path
        self.issued = []
        path.write_text("hearth-tokens 1\n")

    def add(self, user, roles, expiry="never"):
        token = secrets.token_urlsafe()
        with self.path.open("a", encoding="utf-8") as file:
            file.write(f"{self._hash(token)} {roles} {expiry} {user}\n")
        self.issued.append(token)
        return token

    def remove(self, token):
        self._edit(token, lambda _: "")

    def expire(self, token):
        self._edit(token, lambda line: line.replace(" never ", " 2001-01-01T00:00:00Z "))

    def _edit(self, token, change):
        lines = self.path.read_text(encoding="utf-8").splitlines(keepends=True)
        edited = [change(line) if self._hash(token) in line else line for line in lines]
        self.path.write_text("".join(edited), encoding="utf-8")

    @staticmethod
    def _hash(token):
        return "sha256:" + hashlib.sha256(token.encode()).hexdigest()


def token_command(server, *arguments):
    """What `bin/hearth token` prints when it is run with the server's variables."""
    command = [ROOT / "bin" / "hearth", "token", *arguments]
    done = subprocess.run(
        command, env=server.env, capture_output=True, text=True, timeout=60, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
