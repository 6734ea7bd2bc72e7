"""Tells uv where packages come from. uv ignores pip's settings, so they are translated here."""

import configparser
import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

# uv has no variable for --no-index, so Uv.pip turns this one into the option.
NO_INDEX = "HEARTH_NO_INDEX"

_SOURCES = re.compile(r"UV_(DEFAULT_INDEX|INDEX|(EXTRA_)?INDEX_URL|FIND_LINKS|CONFIG_FILE)")


def variables(indexes: list[str]) -> dict[str, str]:
    """uv's environment. Index URLs may hold passwords, and unlike options these are not in ps."""
    result = dict(os.environ)
    pip = _pip_settings()
    wanted = {
        "SSL_CERT_FILE": pip.get("cert") or result.get("REQUESTS_CA_BUNDLE"),
        "SSL_CLIENT_CERT": pip.get("client-cert"),
        "UV_INSECURE_HOST": " ".join(pip.get("trusted-host", "").split()),
        "HTTP_PROXY": pip.get("proxy"),
        "HTTPS_PROXY": pip.get("proxy"),
        "UV_SYSTEM_CERTS": "1",
    }
    if indexes:
        result = {name: value for name, value in result.items() if not _SOURCES.fullmatch(name)}
        result["UV_NO_CONFIG"] = "1"
        wanted |= {"UV_INDEX": " ".join(indexes[:-1]), "UV_DEFAULT_INDEX": indexes[-1]}
    elif not any(map(_SOURCES.fullmatch, result)):
        links = [one for one in pip.get("find-links", "").split() if _is_there(one)]
        wanted |= {
            "UV_DEFAULT_INDEX": pip.get("index-url"),
            "UV_INDEX": " ".join(pip.get("extra-index-url", "").split()),
            "UV_FIND_LINKS": ",".join(links),
            NO_INDEX: "1" if pip.get("no-index", "").lower() in ("1", "true", "yes") else None,
        }
    return {name: value for name, value in wanted.items() if value} | result


def without_secrets(text: str, variables: dict[str, str], configured: list[str]) -> str:
    """Hides a password that an index's answer repeats, and a token in a configured URL's path.

    The JVM hides the user and the query of every URL.
    """
    for url in configured:
        path = re.sub(r"^.*@|^.*://", "", url).partition("?")[0].partition("/")[2].strip("/")
        if "/" in path:
            text = text.replace(path, "****")
    for name, value in variables.items():
        secrets = re.findall(r"://(?:[^/\s:]*:)?([^/\s]+)@", value)
        if re.fullmatch("UV_.*_PASSWORD", name):
            secrets.append(value)
        for secret in filter(None, secrets):
            text = text.replace(secret, "****").replace(unquote(secret), "****")
    return text


def _pip_settings() -> dict[str, str]:
    home = os.path.expanduser("~")
    user = os.environ.get("XDG_CONFIG_HOME", f"{home}/.config")
    folders = ["/etc/xdg/pip", "/etc", f"{home}/.pip", f"{user}/pip", sys.prefix]
    files = configparser.RawConfigParser(strict=False)
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named != os.devnull:
        files.read([*(Path(folder, "pip.conf") for folder in folders), named], "utf-8-sig")
    found = [item for part in ("global", "install") if part in files for item in files.items(part)]
    found += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in found}


def _is_there(link: str) -> bool:
    """pip passes over a folder that is missing, and uv would fail."""
    return "://" in link or os.path.isdir(link)
