"""The heart of the grants. The package `grants` has the rest."""

from grants.team import HIDDEN, User, refused, salaries


def test_a_table_is_private_and_a_view_shares_a_part_of_it(server):
    ada, bob = User(server, "ada"), User(server, "bob")
    db, table = salaries(ada)
    assert f"GRANT SELECT ON TABLE {table} TO `bob`" in bob.may_not(f"SELECT * FROM {table}")
    bob.may_not(f"DROP TABLE {table}")
    assert (db,) not in bob("SHOW DATABASES")

    ada(f"CREATE VIEW {db}.mine AS FROM {table} |> WHERE who IN (SELECT current_user())")
    ada(f"GRANT SELECT ON VIEW {db}.mine TO bob")
    frame = bob.spark.table(f"{db}.mine").where(f"assert_true(pay <> {HIDDEN}) IS NULL")
    assert frame.collect() == [("bob", 200, "it")]
    ada(f"REVOKE SELECT ON VIEW {db}.mine FROM bob")
    refused(frame.collect)
    ada(f"DROP DATABASE {db} CASCADE")
