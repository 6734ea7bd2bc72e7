"""Tables and paths on S3, set up as docs/using/tables.md says."""

import json
import os
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import requests
from harness import eventually, free_ports
from probes import PREFIX
from pyspark.sql import functions as F
from tables.conftest import database, table  # noqa: F401
from tables.targets import FORMATS, targets
from tables.test_commits import *  # noqa: F403
from tables.test_formats import *  # noqa: F403

from shipping import programs

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]
PACKAGES = ["org.apache.hadoop:hadoop-aws:3.5.0"]

# Each format is a table once and a path once, and one of the two is partitioned.
target = targets(
    [
        (kind, format, (place + number) % 2 == 0)
        for place, kind in enumerate(["table", "path"])
        for number, format in enumerate(FORMATS)
    ]
)


def confs(values):
    return [f"--conf={key}={value}" for key, value in values.items()]


def greeted(frame):
    frame.sparkSession.conf.set(PREFIX + "GREETING", "hello")
    greet = F.udf(lambda name: f"{os.environ['GREETING']} {name}")
    return sorted(map(tuple, frame.select("id", greet("name")).collect()))


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    """The URL of an S3 server whose bucket `tables` holds people/0.parquet."""
    folder = tmp_path_factory.mktemp("s3")
    credentials = [{"accessKey": "test-key", "secretKey": "test-secret"}]
    identity = {"name": "test", "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [
        f"{part}.port{kind}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [
        *(programs.find("weed"), "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=16", "-volume.max=50"),
        *("-s3", "-s3.port.iceberg=0", f"-s3.config={folder / 's3.json'}"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    pq.write_table(pa.table({"id": [1, 2], "name": ["Ada", "Bob"]}), folder / "people")
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"

    def uploaded():
        url = f"http://127.0.0.1:{ports['filer.port']}/buckets/tables/people/0.parquet"
        try:
            refuses_strangers = requests.get(f"{endpoint}/tables", timeout=10).status_code == 403
            return (
                refuses_strangers
                and requests.put(url, (folder / "people").read_bytes(), timeout=20).ok
            )
        except requests.ConnectionError:
            return False

    variables = {"HOME": str(folder), "AWS_EC2_METADATA_DISABLED": "true"}
    with programs.running(folder / "weed.log", command, cwd=folder, env=variables):
        assert eventually(uploaded), (folder / "weed.log").read_text()
        yield endpoint


@pytest.fixture(scope="module")
def server(start_server, s3, tmp_path_factory):
    only_central = tmp_path_factory.mktemp("ivy") / "settings.xml"
    only_central.write_text(
        '<ivysettings><settings defaultResolver="central"/><resolvers>'
        '<ibiblio name="central" m2compatible="true"/></resolvers></ivysettings>'
    )
    settings = {
        "spark.jars.ivySettings": only_central,
        "spark.sql.shuffle.partitions": 2,
        "spark.hadoop.fs.s3a.endpoint": s3,
        "spark.hadoop.fs.s3a.path.style.access": "true",
        # With a fixed region and fixed keys, the client asks no metadata service for either.
        "spark.hadoop.fs.s3a.endpoint.region": "us-east-1",
        "spark.hadoop.fs.s3a.aws.credentials.provider": (
            "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
        ),
        "spark.hadoop.fs.s3a.access.key": "test-key",
        "spark.hadoop.fs.s3a.secret.key": "test-secret",
    }
    return start_server(
        "--packages=" + ",".join(PACKAGES),
        *confs(settings),
        env={"AWS_EC2_METADATA_DISABLED": "true"},
        wait=False,
    ).wait_until_ready(600)


@pytest.fixture
def storage():
    return f"s3a://tables/{uuid.uuid4().hex}/with space"


def test_parquet_is_read_and_written_through_s3a(spark):
    people = spark.read.parquet("s3a://tables/people")
    assert greeted(people) == [(1, "hello Ada"), (2, "hello Bob")]
    people.where("id = 2").write.parquet("s3a://tables/copy")
    assert greeted(spark.read.parquet("s3a://tables/copy")) == [(2, "hello Bob")]
