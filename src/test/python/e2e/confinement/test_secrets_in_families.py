"""The cases of test_families.py, with the greeting in a secret."""

import pytest
from pyspark.sql import functions as F
from pyspark.sql.types import StructType
from pyspark.sql.udtf import AnalyzeResult
from test_families import *  # noqa: F403
from test_families import HELLO

from confinement.test_secrets import FROM, Person

pytestmark = pytest.mark.extended


@pytest.fixture
def spark(server, connect):
    assert Person(server, "ada").put("greeting", HELLO) == 204
    return connect(options={FROM + "GREETING": "greeting", "spark.sql.shuffle.partitions": "1"})


def test_table_function_and_its_analyze_follow_a_change(server, spark, greeting):
    @F.udtf
    class Greet:
        @staticmethod
        def analyze():
            return AnalyzeResult(StructType().add(greeting(), "string"))

        def eval(self):
            yield (greeting(),)

    frame = Greet()
    assert frame.collect()[0].asDict() == {HELLO: HELLO}
    assert Person(server, "ada").put("greeting", "again") == 204
    assert frame.collect()[0].asDict() == {"again": "again"}
