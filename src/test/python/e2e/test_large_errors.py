"""An error reaches its client, however many bytes its characters take."""

import pytest
from pyspark.errors import PySparkException, PythonException
from pyspark.sql import functions as F

pytestmark = pytest.mark.timeout(60)


@pytest.fixture
def spark(connect):
    session = connect(options={"spark.sql.pyspark.jvmStacktrace.enabled": "true"})
    session.client.set_retry_policies([])
    return session


@pytest.mark.parametrize("letter", ["é", "語", "🔥"], ids=ascii)
def test_a_functions_long_error_arrives_whole(spark, letter):
    def fail(_):
        raise ValueError(letter * 9000)

    with pytest.raises(PythonException) as caught:
        spark.range(1).select(F.udf(fail)("id")).collect()
    assert letter * 9000 in str(caught.value)


def test_an_error_with_long_parameters_keeps_its_condition(spark):
    with pytest.raises(PySparkException) as caught:
        spark.range(1).select(F.raise_error(F.lit("語" * 990))).collect()
    assert caught.value.getCondition() == "USER_RAISED_EXCEPTION"
    assert "語" * 990 in str(caught.value)
