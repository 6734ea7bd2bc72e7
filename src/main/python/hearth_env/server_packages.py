"""The packages of the server's own interpreter, which every environment falls back on.

An environment installs only what the server lacks. So that the resolver knows what it has, even
if no index does, each package gets a stand-in: a wheel that holds nothing but its metadata.
"""

import json
import re
import site
import sys
from pathlib import Path
from typing import NamedTuple

VERSION = "{}.{}".format(*sys.version_info)


class Package(NamedTuple):
    version: str
    tags: list[str]

    def runs_on(self, python: str) -> bool:
        minor = int(python.split(".")[1])
        stable = (re.match(r"cp3(\d+)-abi3-", tag) for tag in self.tags)
        return (
            python == VERSION
            or any(tag.startswith("py3-none-") for tag in self.tags)
            or any(match and int(match[1]) <= minor for match in stable)
        )


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def folders() -> list[str]:
    every = {*site.getsitepackages(), site.getusersitepackages()}
    return [folder for folder in sys.path if folder in every]


def stand_ins(root: Path) -> Path:
    return root / "tool/stand-ins"


def read(root: Path) -> dict[str, Package]:
    listed = json.loads((root / "tool/packages.json").read_text())
    return {name: Package(*fields) for name, fields in listed.items()}


def survey(root: Path) -> str:
    """Writes the list and the stand-ins. Returns a hash of the server's packages."""
    # Imported here, so that the other commands start faster.
    import hashlib
    import importlib.metadata
    import zipfile

    stand_ins(root).mkdir()
    packages: dict[str, Package] = {}
    for one in importlib.metadata.distributions(path=folders()):
        metadata, wheel = one.read_text("METADATA"), one.read_text("WHEEL") or ""
        tags = re.findall(r"^Tag: (\S+-\S+-\S+)", wheel, re.MULTILINE)
        if not metadata or not tags or (name := normalized(one.name)) in packages:
            continue
        packages[name] = Package(version := one.version, tags)
        stem = f"{name.replace('-', '_')}-{version}"
        # Build number 999 makes uv prefer this to an index's wheel, which it would download.
        tag = "-".join(".".join(sorted({t.split("-")[i] for t in tags})) for i in range(3))
        with zipfile.ZipFile(stand_ins(root) / f"{stem}-999-{tag}.whl", "w") as archive:
            archive.writestr(f"{stem}.dist-info/METADATA", metadata)
    listed = json.dumps(packages, sort_keys=True)
    (root / "tool/packages.json").write_text(listed)
    return hashlib.sha256(f"{VERSION} {folders()} {listed}".encode()).hexdigest()
