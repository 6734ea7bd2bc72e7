"""The builder by itself, for the settings and machines that no server of the tests has."""

import importlib.metadata
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pyspark
import pytest
from harness import ROOT
from hearth_env import BuildError, indexes, interpreters, pyspark_needs, server_packages
from hearth_env.uv import UV, Uv
from package_index import PackageIndex

OTHER = "3.12" if server_packages.VERSION == "3.13" else "3.13"


@pytest.fixture
def bare(monkeypatch, tmp_path):
    """A machine with no settings for pip or uv, and no other Python."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "PYENV_", "ASDF_", "MISE_", "XDG_", "SSL_CERT_FILE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    (tmp_path / "tool").mkdir()
    return monkeypatch


def test_the_uv_that_is_fetched_is_the_one_that_is_shipped():
    assert UV in (ROOT / "requirements.txt").read_text().split()


def test_the_oldest_versions_are_those_of_the_pyspark_that_is_shipped():
    oldest = dict(pyspark_needs.OLDEST)
    del oldest[
        "grpcio"
    ]  # PySpark declares a newer one than it needs. test_real_sets.py tries both.
    generated = Path(pyspark.__file__).with_name("sql") / "connect/proto/base_pb2.py"
    assert f"Protobuf Python Version: {oldest.pop('protobuf')}\n" in generated.read_text()
    declared = {line.partition(";")[0] for line in importlib.metadata.requires("pyspark")}
    assert {f"{name}>={version}" for name, version in oldest.items()} <= declared


def test_pips_settings_reach_uv_but_the_operators_indexes_replace_the_machines(bare, tmp_path):
    conf = tmp_path / "pip.conf"
    conf.write_text("[global]\nindex_url = http://a/%40\ncert = /ca\nextra-index-url =\n b\n c\n")
    bare.setenv("PIP_CONFIG_FILE", str(conf))
    names = ("UV_DEFAULT_INDEX", "UV_INDEX", "SSL_CERT_FILE", "UV_FIND_LINKS")
    assert [*map(indexes.variables([]).get, names)] == ["http://a/%40", "b c", "/ca", None]
    bare.setenv("UV_FIND_LINKS", "/wheels")
    assert [*map(indexes.variables(["x", "y"]).get, names)] == ["y", "x", "/ca", None]


def test_a_password_is_hidden_in_both_spellings():
    variables = {"UV_INDEX": "http://me:p%40ss@a http://token@b", "UV_INDEX_A_PASSWORD": "third"}
    hidden = indexes.without_secrets("p%40ss p@ss token third me", variables, [])
    assert hidden == "**** **** **** **** me"


def test_a_token_in_the_path_of_a_configured_index_is_hidden():
    configured = ["https://me:pw@a/TOKEN/simple/", "https://b/simple"]
    hidden = indexes.without_secrets("https://a/TOKEN/simple/x/ https://b/simple", {}, configured)
    assert hidden == "https://a/****/x/ https://b/simple"


def test_pips_no_index_still_lets_uv_read_links_over_http(bare, tmp_path):
    with PackageIndex() as index:
        index.add("linked")
        bare.setenv("PIP_NO_INDEX", "1")
        bare.setenv("PIP_INDEX_URL", f"{index.url}/unused")
        bare.setenv("PIP_FIND_LINKS", f"{index.url}/linked/")
        uv = Uv(tmp_path, indexes.variables([]), False, None)
        uv.pip("install", sys.executable, "--target", tmp_path / "site", "linked")
    assert (tmp_path / "site/linked").is_dir()
    assert not [path for path in index.requests if "unused" in path]


def test_a_missing_interpreter_names_both_versions_and_the_remedy(bare, tmp_path):
    with pytest.raises(BuildError, match=f"{OTHER}.*{server_packages.VERSION}.*PATH.*is off"):
        interpreters.find(Uv(tmp_path, dict(os.environ), False, None), OTHER)


def test_the_latest_of_pyenvs_patch_versions_is_taken(bare, tmp_path):
    for patch in ("2", "10", "11t"):
        folder = tmp_path / f".pyenv/versions/{OTHER}.{patch}/bin"
        folder.mkdir(parents=True)
        (folder / f"python{OTHER}").touch()
    assert f"/{OTHER}.10/" in interpreters.find(Uv(tmp_path, {}, False, None), OTHER)


@pytest.mark.extended
def test_uv_and_an_interpreter_are_fetched_where_the_machine_has_neither(monkeypatch, tmp_path):
    (tmp_path / "tool").mkdir()
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path / "bin"))
    monkeypatch.setattr(interpreters, "_on_the_machine", lambda *_: None)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    python = interpreters.find(Uv(tmp_path, indexes.variables([]), False, "conda-forge"), OTHER)
    assert python.startswith(str(tmp_path))
    assert f" {OTHER}." in subprocess.check_output([python, "-V"], text=True, timeout=30)
    assert not list(tmp_path.glob("uv/.tmp*"))
