"""A query that fills the heap fails alone. The soak tries many more ways to fill it."""

from sharing import mistakes
from sharing.users import Bystanders, session_of


def test_the_server_and_other_users_survive_a_full_heap(start_server):
    server = start_server("--conf", "spark.driver.memory=768m")
    spark = session_of(server, "ada")
    spark.range(3).createTempView("kept")

    with Bystanders(server) as bystanders:
        mistakes.one_huge_group(spark)

    assert not bystanders.failures
    assert spark.table("kept").count() == 3
    spark.stop()
    server.stop()
