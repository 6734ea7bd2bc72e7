"""A release whose catalog was in memory left its tables' folders in the warehouse."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import SparkRuntimeException


def test_the_error_says_how_to_make_the_folder_a_table_again(server, spark):
    old = pa.table({"id": [1, 2], "year": [2020, 2021]})
    pq.write_to_dataset(old, server.data_dir / "warehouse/forgotten", partition_cols=["year"])

    with pytest.raises(SparkRuntimeException) as caught:
        spark.range(1).write.mode("overwrite").saveAsTable("forgotten")

    assert caught.value.getCondition() == "LOCATION_ALREADY_EXISTS"
    advice = re.search(r"run (CREATE .*?') .* then (MSCK .*`) if", str(caught.value))
    for statement in advice.groups():
        spark.sql(statement)
    assert sorted(spark.table("forgotten").collect()) == [(1, 2020), (2, 2021)]
    spark.sql("DROP TABLE forgotten")
