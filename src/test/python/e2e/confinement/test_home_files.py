"""Files go to and from a user's home, over REST and by copyFromLocalToFs."""

import os
import uuid
from datetime import UTC, datetime
from urllib.parse import quote, unquote

import pytest
from file_probes import write
from harness import eventually
from home_files import Home, arriving
from pyspark.sql.connect import proto
from security.clients import audit_entries

from confinement.site import CONDITION, SECRET

NAMES = [
    *("naïve 名前 🙂.csv", " a b ", "100%", "%2e%2e", "a+b", "a;b=c", ";a", "what?#&", "a\\b"),
    *('"it\'s"', "a\r\nSet-Cookie: x=1", "...", ".hidden", ".own.crc", "{a}*:", "x" * 255),
]


@pytest.fixture
def user():
    return f"u{uuid.uuid4().hex}"


@pytest.fixture
def home(server, user):
    return Home(server, server.tokens.add(user, "user"))


def test_a_file_is_stored_listed_zipped_and_deleted(server, user, home):
    assert home.names() == []
    content = os.urandom(300_000)
    home.put("in/deep/a.bin", content)
    home.put("in/empty", b"")
    assert (server.home(user) / "in/deep/a.bin").read_bytes() == content
    answer = home.get("in/deep/a.bin")
    assert (answer.content, answer.headers["content-length"]) == (content, "300000")
    assert home.call("HEAD", "in/deep/a.bin").headers["content-length"] == "300000"
    (listed,) = home.get("in/deep/").json()["files"]
    age = datetime.now(UTC) - datetime.fromisoformat(listed.pop("modifyTime"))
    assert abs(age.total_seconds()) < 60
    assert listed == {"name": "a.bin", "sizeBytes": 300_000, "folder": False}
    assert home.zipped("in") == {"deep/": b"", "deep/a.bin": content, "empty": b""}
    assert "in/deep/a.bin" in home.zipped("")

    assert home.call("DELETE", "in/empty").status_code == 204
    assert home.names("in") == ["deep"]
    assert [home.call("DELETE", "in").status_code for _ in range(2)] == [204, 404]
    assert home.call("GET", "in/deep/a.bin").status_code == 404
    changes = [e for e in audit_entries(server) if e["who"] == user and "File" in e["action"]]
    assert [(e["action"], e["target"].split(user)[1]) for e in changes] == [
        *(("PutFile", "/in/deep/a.bin"), ("PutFile", "/in/empty")),
        *(("DeleteFile", "/in/empty"), ("DeleteFile", "/in")),
    ]


def test_a_name_stays_a_name(server, user, home):
    for name in NAMES:
        home.put(name, name.encode())
        answer = home.get(name)
        assert answer.content == name.encode()
        assert unquote(answer.headers["content-disposition"].split("UTF-8''")[1]) == name
        assert "set-cookie" not in answer.headers
    assert sorted(os.listdir(server.home(user))) == sorted(home.names()) == sorted(NAMES)
    assert home.zipped("") == {name: name.encode() for name in NAMES}
    for name in NAMES:
        # A URL may hold these as they are.
        assert home.status("DELETE", quote(name, safe="+=" if name == ";a" else "+;=")) == 204, name
    assert home.names() == []


@pytest.mark.parametrize(
    "kind",
    ["text/html", "application/json", "application/x-www-form-urlencoded", "multipart/form-data"],
)
def test_any_type_is_stored_as_it_is_and_never_served_as_a_page(home, kind):
    page = b"<script>alert(1)</script>"
    home.put("page.html", page, headers={"content-type": kind})
    answer = home.get("page.html", headers={"accept": kind})
    assert answer.content == page
    assert answer.headers["content-type"] == "application/octet-stream"
    assert answer.headers["content-disposition"].startswith("attachment;")
    assert answer.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in answer.headers["content-security-policy"]


def test_a_bad_path_is_refused_and_changes_nothing(home):
    home.put("in/a", b"kept")
    paths = ["in/..", "in/%2e%2e/in", "in//a", "..%2Fada%2Fx", "%2Ftmp", "a%00", "%ff", "x" * 256]
    for method in "PUT", "DELETE":
        for path in [*paths, "in/", "in/a/."]:
            assert home.status(method, path) == 400, (method, path)
        assert home.status(method, "") == 400
    for path in paths:
        assert home.status("GET", path) == 400, path
    assert "is a folder" in home.call("PUT", "in", b"x").json()["detail"]
    assert "through the file a" in home.call("PUT", "in/a/b", b"x").json()["detail"]
    assert home.call("GET", "in/a/b").status_code == 404
    assert home.call("GET", "in/a", format="zip").json()["field"] == "format"
    assert home.call("GET", "in", format="tar").json()["field"] == "format"
    assert home.zipped("") == {"in/": b"", "in/a": b"kept"}


def test_only_a_gateway_names_another_users_home(server, user, home):
    home.put("own", b"mine", user=user)
    assert Home(server, server.gateway, user=user).get("own").content == b"mine"
    for roles in "user", "trusted", "admin":
        other = Home(server, server.tokens.add("eve", roles))
        assert other.call("GET", "own").status_code == 404
        for method in "GET", "PUT", "DELETE":
            assert other.call(method, "own", user=user).status_code == 403


def test_no_link_is_followed(server, user, home):
    outside = server.folder / user
    write(outside, "secret", SECRET)
    (server.home(user) / "folder").symlink_to(outside)
    (server.home(user) / "file").symlink_to(outside / "secret")
    os.mkfifo(server.home(user) / "fifo")
    for path in "file", "folder", "folder/secret", "fifo":
        assert [home.status(method, path) for method in ("GET", "PUT")] == [400, 400]
    assert home.status("DELETE", "folder/secret") == 400
    assert (home.names(), home.zipped("")) == ([], {})
    assert home.status("DELETE", "folder") == 204
    assert (outside / "secret").read_text() == SECRET


@pytest.mark.parametrize("header", [("content-length", "900000"), ("transfer-encoding", "chunked")])
def test_a_broken_upload_leaves_the_old_file(server, home, header):
    home.put("a", b"old")
    upload = home.begin("PUT", "a", dict([header]))
    upload.send(b"10000\r\n" + bytes(0x10000) + b"\r\n")
    eventually(lambda: sum(arriving(server)))
    assert home.zipped("") == {"a": b"old"}
    upload.close()
    eventually(lambda: not arriving(server), 10)
    assert home.zipped("") == {"a": b"old"}


def test_a_file_that_spark_wrote_is_read_after_it_is_replaced(server, user, home, tmp_path):
    spark = server.session(user, "user")
    spark.sql("SELECT 'first'").write.text("out")
    success, part = home.names("out")
    assert success == "_SUCCESS"
    checksum = server.home(user) / "out" / f".{part}.crc"
    stale = checksum.read_bytes()
    home.put(f"out/{part}", b"second")
    assert spark.read.text("out").first()[0] == "second"
    checksum.write_bytes(stale)
    spark.copyFromLocalToFs(write(tmp_path, "new", "third"), f"{server.home(user)}/out/{part}")
    assert spark.read.text("out").first()[0] == "third"


def test_a_client_copies_to_where_it_may_write(server, user, home, admin, tmp_path):
    spark, content = server.session(user, "user"), os.urandom(200_000)
    file, folder = write(tmp_path, "local", content), server.home(user)
    assert admin("PATCH", "/quotas", params={"user": user}, json={"maxUploadBytesPerSession": 9}).ok
    try:
        for name in "new/a b;%20#.tar", "new/名前:*":
            spark.copyFromLocalToFs(file, f"{folder}/{name}")
            assert home.get(name).content == content
        spark.addArtifacts(write(tmp_path, "small", "123456789"), file=True)
    finally:
        admin("DELETE", "/quotas", params={"user": user})
    (folder / "link").symlink_to(server.folder)
    for place in f"{folder}/../ada/{user}", f"{folder}/link/copied", f"{server.data_dir}/copied":
        with pytest.raises(Exception, match=CONDITION):
            spark.copyFromLocalToFs(file, place)
        assert not os.path.exists(place)
    with pytest.raises(Exception, match="is a folder"):
        spark.copyFromLocalToFs(file, f"{folder}/new")
    copies = [e for e in audit_entries(server) if e["action"] == "CopyFromLocalToFs"]
    assert (copies[-1]["who"], copies[-1]["target"]) == (user, f"{folder}/new/名前:*")

    # PySpark lets a relative path through only under python -O.
    batch = {"artifacts": [{"name": "forward_to_fsnew/relative", "data": {}}]}
    request = proto.AddArtifactsRequest(session_id=spark.session_id, batch=batch)
    spark.client._artifact_manager._request_add_artifacts(iter([request]))
    assert "relative" in home.names("new")


def test_a_trusted_client_copies_anywhere(server, trusted, tmp_path):
    target = server.folder / "landing" / "copied"
    trusted.copyFromLocalToFs(write(tmp_path, "local", "content"), str(target))
    assert (os.listdir(target.parent), target.read_text()) == (["copied"], "content")


def test_a_granted_location_takes_a_copy_until_the_revoke(server, user, tmp_path_factory, tmp_path):
    spark, operator = server.session(user, "user"), server.session("grace", "user,admin")
    landing, file = tmp_path_factory.mktemp("landing"), write(tmp_path, "local", "content")
    operator.sql(f"GRANT READ FILES, WRITE FILES ON LOCATION '{landing}' TO {user}")
    spark.copyFromLocalToFs(file, f"{landing}/first")
    operator.sql(f"REVOKE WRITE FILES ON LOCATION '{landing}' FROM {user}")
    with pytest.raises(Exception, match=CONDITION):
        spark.copyFromLocalToFs(file, f"{landing}/second")
    assert os.listdir(landing) == ["first"]
