"""A session is saved while another of its requests holds the catalog's lock."""

import pytest
from file_probes import write
from pyspark.errors import PySparkException

from restart.stories import in_background


def test_a_function_loads_its_file_again_while_other_requests_are_saved(spark, tmp_path):
    file = write(tmp_path, "table.bin", bytes(4 << 20))
    spark.sql(f"CREATE FUNCTION with_a_file AS 'NoSuchClass' USING FILE '{file}'")

    def call():
        # The function never loads, so each call adds its file anew.
        for _ in range(6):
            with pytest.raises(PySparkException, match="NoSuchClass"):
                spark.sql("SELECT with_a_file()").collect()

    def change():
        while not calls.done():
            spark.conf.set("changed", "again")

    calls = in_background(call)
    changes = in_background(change)
    calls.result(30)
    changes.result(30)
    spark.sql("DROP FUNCTION with_a_file")
