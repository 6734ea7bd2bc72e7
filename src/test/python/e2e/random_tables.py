"""Seeded tables of every SQL type, built from SQL expressions over `id`."""

import random
from dataclasses import dataclass

OPERATOR = "ColumnarArrowEvalPython"
SWITCH = "spark.hearth.arrow.operator.enabled"
TYPE_CONFS = {"spark.sql.timeType.enabled": "true", "spark.sql.geospatial.enabled": "true"}

_POINT = "unhex(concat('0101000000000000000000F03F0000000000000', {h} & 7, '40'))"
_SPECIAL = "element_at(array('NaN', 'Infinity', '-Infinity', '-0.0'), int(({h} & 3) + 1))"
_REAL = f"if({{h}} % 5 = 0, {_SPECIAL}, string({{h}} % 100000 / 8))"
_WORD = "element_at(array('', 'a', 'A', 'ab', 'Ab', 'B', 'é', '漢字'), int(({h} & 7) + 1))"

# {h} stands for a pseudo-random long.
LEAVES = {
    "boolean": "{h} % 2 = 0",
    "byte": "tinyint({h} % 128)",
    "short": "smallint({h} % 32768)",
    "int": "int({h} % 2147483648)",
    "long": "shiftright({h}, 12)",  # pandas holds longs with nulls as doubles.
    "float": f"float({_REAL})",
    "double": f"double({_REAL})",
    "decimal9": "cast({h} % 1000000 / 100 AS decimal(9, 2))",
    "decimal18": "cast({h} % 1000000000000 / 1000 AS decimal(18, 4))",
    "decimal38": "cast(concat({h}, '12345.0123456789') AS decimal(38, 10))",
    "string": f"concat({_WORD}, repeat(hex({{h}}), int({{h}} & 3)))",
    "varchar": f"cast({_WORD} AS varchar(4))",
    "collated": f"collate({_WORD}, 'UNICODE')",
    "binary": "substring(unhex(hex({h})), 1, int({h} & 7))",
    "date": "date_from_unix_date(int({h} % 20000))",
    "timestamp": "timestamp_micros({h} % 1700000000000000)",
    "timestamp_ntz": "cast(timestamp_micros({h} % 1700000000000000) AS timestamp_ntz)",
    "time": "make_time(int({h} & 15), int({h} & 31), 1.5)",
    "year_month": "make_ym_interval(0, int({h} % 1000))",
    "day_time": "make_dt_interval(int({h} % 1000), 0, 0, 0.25)",
    "calendar": "make_interval(0, int({h} % 99), 0, int({h} % 31), int({h} % 500), 0, 0)",
    "void": "null",
    "variant": "parse_json(concat('{{\"k\": [', {h} % 1000, ', null]}}'))",
    "geometry": f"st_geomfromwkb({_POINT})",
    "geography": f"st_geogfromwkb({_POINT})",
}
SPATIAL = {"geometry", "geography"}
NOT_STORED = {
    "cache": set(),
    "parquet": {"calendar", "void"},
    "orc": {"calendar", "void", "variant", "time", "collated", *SPATIAL},
}


@dataclass(frozen=True)
class Shape:
    """A leaf, or an array, map or struct of other shapes."""

    kind: str
    children: tuple["Shape", ...] = ()

    def sql(self, rng):
        """An expression with values of this shape, and nulls at every level."""
        number = f"xxhash64(id, {rng.randrange(10**6)})"
        values = [child.sql(rng) for child in self.children]
        if self.kind == "array":
            value = f"slice(array({values[0]}, {self.children[0].sql(rng)}), 1, int(pmod(id, 3)))"
        elif self.kind == "map":
            value = f"map(string(id), {values[0]})"
        elif self.kind == "struct":
            fields = ", ".join(f"'f{index}', {value}" for index, value in enumerate(values))
            value = f"named_struct({fields})"
        else:
            value = LEAVES[self.kind].format(h=number)
        return f"if(pmod(shiftright({number}, 20), {rng.choice([2, 9, 10**9])}) = 0, null, {value})"

    def text(self, value, depth=0):
        """An expression that shows a value as bytes of text, which any client can fetch."""
        item = f"x{depth}"
        if not self.leaves() & SPATIAL:
            return f"binary(string({value}))"
        if self.kind in SPATIAL:
            return f"st_asbinary({value})"
        if self.kind == "struct":
            fields = (c.text(f"{value}.f{i}", depth) for i, c in enumerate(self.children))
            return f"if({value} IS NULL, null, binary(string(array({', '.join(fields)}))))"
        inner = self.children[0].text(item, depth + 1)
        if self.kind == "array":
            return f"binary(string(transform({value}, {item} -> {inner})))"
        return f"binary(string(transform_values({value}, (k{depth}, {item}) -> {inner})))"

    def leaves(self):
        return set().union(*(c.leaves() for c in self.children)) if self.children else {self.kind}


def random_shape(rng, leaves, depth=2):
    kind = rng.choice(["leaf", "leaf", "leaf", "array", "map", "struct"]) if depth else "leaf"
    if kind == "leaf":
        return Shape(rng.choice(sorted(leaves)))
    count = rng.randint(1, 3) if kind == "struct" else 1
    return Shape(kind, tuple(random_shape(rng, leaves, depth - 1) for _ in range(count)))


def table(spark, shapes, rows, seed):
    """Three partitions, the second empty, with `id` and a column `c<n>` for each shape."""
    rng = random.Random(seed)
    ids = spark.range(0, rows * 3 // 2, 1, 3).where(f"id < {rows // 2} OR id >= {rows}")
    return ids.selectExpr("id", *(f"{s.sql(rng)} AS c{i}" for i, s in enumerate(shapes)))


def fetch(frame, shapes):
    """The frame's rows as text, by `id`. `shapes` has an entry for each column to show."""
    shown = (f"{shape.text(name)} AS {name}" for name, shape in shapes.items())
    return frame.selectExpr("id", *shown).toArrow().sort_by("id").to_pylist()


def plan(frame):
    return frame._explain_string()
