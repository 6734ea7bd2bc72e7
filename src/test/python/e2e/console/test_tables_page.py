import re

import pytest
from playwright.sync_api import expect

from .browsing import MARKUP, button, go, link, photograph, rows


@pytest.fixture
def owner(connect):
    spark = connect("ada")
    spark.sql("CREATE DATABASE hr")
    yield spark
    spark.sql("DROP DATABASE hr CASCADE")


@pytest.mark.extended
def test_each_sees_the_tables_and_grants_that_reach_them(
    console, visit, secured, token_file, owner
):
    owner.sql(f"CREATE TABLE hr.salaries (amount INT) USING parquet COMMENT '{MARKUP}'")
    owner.sql("INSERT INTO hr.salaries VALUES (1)")
    owner.sql("CREATE VIEW hr.totals AS SELECT sum(amount) AS total FROM hr.salaries")
    owner.sql("GRANT SELECT ON TABLE hr.salaries TO `grace@example.com`")
    owner.sql("GRANT MODIFY ON DATABASE hr TO payroll")

    page = console("tables", "user")
    expect(rows(page, "Tables")).to_have_text(
        [
            re.compile(f"salaries.*{re.escape(MARKUP)}parquetada.*by ada"),
            re.compile("totalsviewada"),
        ]
    )
    photograph(page, "tables")
    link(page, "hr.salaries").click()
    expect(rows(page, "Grants")).to_have_count(2)
    expect(rows(page, "Grants").filter(has_text="payroll")).to_contain_text("MODIFYDatabase hr")
    photograph(page, "table")

    grace = visit(secured, "tables", token_file.add("grace@example.com", "user"))
    expect(rows(grace, "Tables").get_by_role("link")).to_have_text(["hr.salaries"])
    link(grace, "hr.salaries").click()
    expect(rows(grace, "Grants")).to_have_text(["grace@example.comSELECTTable hr.salaries"])
    _, revoke = page.get_by_label("Statements").inner_text().splitlines()
    owner.sql(revoke.replace("NAME", "grace@example.com"))
    expect(grace.get_by_text("No such table")).to_be_visible()
    go(grace, "tables")
    expect(grace.get_by_text("No tables yet")).to_be_visible()

    for number in range(20):
        owner.sql(f"CREATE VIEW hr.view{number:02} AS SELECT 1 AS one")
    admin = console("tables")
    button(admin, "Next").click()
    expect(rows(admin, "Tables").get_by_role("link")).to_have_text(["hr.view18", "hr.view19"])
    admin.get_by_role("searchbox", name="Table").fill("r.tot")
    expect(rows(admin, "Tables").get_by_role("link")).to_have_text(["hr.totals"])
