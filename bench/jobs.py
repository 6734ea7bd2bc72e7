"""Two jobs that people really run: scoring with a model, and reading nested JSON."""

import importlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import LongType, StringType

from bench.queries import Query
from bench.table import CITIES, NUMBERS, Table

_TRAINING_ROWS = 20_000


class Scoring:
    """A decision tree over the table's five numbers. Unlike a sum of products, it is exact."""

    def __init__(self, table: Table) -> None:
        features = pq.read_table(table.folder, columns=list(NUMBERS)).to_pandas().to_numpy()
        sample = features[:_TRAINING_ROWS]
        trees = importlib.import_module("sklearn.tree")
        self._model = trees.DecisionTreeClassifier(max_depth=8, random_state=1)
        self._model.fit(sample, (sample[:, 0] * sample[:, 1] > 30 * sample[:, 2]).astype(int))
        self._positives = int(self._model.predict(features).sum())

    def query(self, frame: DataFrame) -> Query:
        model = self._model

        def score(*columns: pd.Series) -> pd.Series:
            return pd.Series(model.predict(np.column_stack(columns)))

        def build() -> DataFrame:
            udf: Any = pandas_udf(score, LongType())  # type: ignore[call-overload]
            return frame.select(udf(*NUMBERS).alias("label")).agg(F.sum("label"))

        return Query(frame.sparkSession, build, (self._positives,))


class Orders:
    """Orders as JSON text, from which a function makes a label such as `OSLO/sku-7`."""

    def __init__(self, folder: Path, rows: int) -> None:
        self.folder = folder
        random = np.random.default_rng(1)
        documents, self._label_bytes = [], 0
        for number, (city, count) in enumerate(random.integers(1, len(CITIES), (rows, 2)).tolist()):
            items = [
                {"sku": f"sku-{number % 997 + n}", "count": n + 1} for n in range(count // 2 + 1)
            ]
            customer = {"name": f"user-{number}", "address": {"city": CITIES[city]}}
            documents.append(json.dumps({"id": number, "customer": customer, "items": items}))
            self._label_bytes += len(f"{CITIES[city]}/{items[-1]['sku']}")
        folder.mkdir(parents=True)
        for index in range(2):
            pq.write_table(pa.table({"order": documents[index::2]}), folder / f"{index}.parquet")

    def query(self, frame: DataFrame) -> Query:
        def label(text: str) -> str:
            order = json.loads(text)
            largest = max(order["items"], key=lambda item: item["count"])
            return f"{order['customer']['address']['city'].upper()}/{largest['sku']}"

        return Query(
            frame.sparkSession,
            lambda: frame.agg(F.sum(F.octet_length(F.udf(label, StringType())("order")))),
            (self._label_bytes,),
        )
