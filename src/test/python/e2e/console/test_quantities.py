"""What a field makes of a number as people type it."""

import random

import pytest

SIZE, COUNT, TIME = "maxTotalSizeBytes", "maxVariables", "maxQuerySeconds"
READ = """async (cases) => {
  const { readQuantity } = await import("./console/text/quantities.js");
  const { LIMITS, QUOTAS } = await import("./console/text/settings.js");
  return cases.map(([key, typed]) => {
    const setting = [...LIMITS, ...QUOTAS].find((one) => one.key === key);
    const text = typeof typed === "number" ? setting.kind.show(typed) : typed;
    const { value, problem } = readQuantity(text, setting);
    return problem ?? value;
  });
}"""
MEANT = {
    SIZE: {
        **dict.fromkeys(["128 KiB", "128kib", " 128\u00a0K ", "128Ki", "131,072 bytes"], 131_072),
        **dict.fromkeys(["256.000", "256,000", "256 000", "256'000", "256_000", "256 kB"], 256_000),
        **dict.fromkeys(["2,5 MiB", "2.5M", "2.50 MiB"], 2_621_440),
        "1k": 1024,
        "0.125 GiB": 1 << 27,
        ".5 KiB": 512,
        "1.1 KiB": 1126,
        "0": 0,
    },
    COUNT: {"1k": 1000, "1,5k": 1500, "1.000.000": 1_000_000, "007": 7, "１２": 12, "5.0": 5},
    TIME: {"90": 90, "10 min": 600, "1h30m": 5400, "1,5 Hours": 5400, "2 d": 172_800, "None": None},
}
REFUSED = {
    SIZE: {
        "2,5": "no whole number",
        "0.500": "no whole number",
        "1.024 KiB": "a fraction or thousands",
        "1,500 MB": "a fraction or thousands",
        "1 MiB 2 KiB": "no number",
        "5 Mbit": "no unit",
        **dict.fromkeys(["2²⁰", "10³ bytes", "1½ MiB"], "plain digits"),
        "9007199254740993": "too large",
        "9" * 500: "too long",
    },
    COUNT: {
        **dict.fromkeys(["10 20", "1,000.000", "1,00,0", "5."], "not one number"),
        **dict.fromkeys(["1e3", "0x10", "many", "5%", "1/2", "k"], "no number"),
        "-1": "negative",
        "2147483648": "too large",
        "none": "cannot be lifted",
        "1 KiB": "no unit",
    },
    TIME: {
        **dict.fromkeys(["30.000 s", "1.500", "1 min 30.000 s"], "a fraction or thousands"),
        **dict.fromkeys(["1:30", "1h 30"], "no number"),
        "0": "least",
        "500 ms": "no unit",
    },
}


def cases(table):
    return {(key, typed): out for key, outcomes in table.items() for typed, out in outcomes.items()}


@pytest.fixture
def read(visit, secured):
    page = visit(secured)
    return lambda keys: dict(zip(keys, page.evaluate(READ, [*map(list, keys)]), strict=True))


def test_a_value_is_read_as_meant_or_its_fault_is_named(read):
    assert read(cases(MEANT)) == cases(MEANT)
    refused = cases(REFUSED)
    assert {key: out for key, out in read(refused).items() if refused[key] not in str(out)} == {}


@pytest.mark.extended
def test_what_the_page_shows_is_never_misread(read):
    draw = random.Random(1)
    shown = {
        (key, draw.randrange(1, 2000) * draw.choice([1, 60, 1000, 1024, 1 << 20]))
        for key in (SIZE, COUNT, TIME)
        for _ in range(300)
    }
    assert {key: out for key, out in read(shown).items() if out != key[1]} == {}
