import pandas as pd
import pyarrow as pa

from tenpercent_scoring.catalogue import Catalogue


def read_catalogue(source, kind, *, name=None) -> Catalogue:
    if str(name or source).endswith("u.item"):
        table = pd.read_csv(
            source, sep="|", encoding="cp1252", dtype=str, usecols=[0, 1], names=["item", "title"]
        )
    else:
        table = pd.read_csv(source, dtype=str, keep_default_na=False)
    columns = {column: pa.array(list(table[column])) for column in table}
    return Catalogue(columns.pop(table.columns[0]), columns)


def find_catalogue(source, kind, *, name=None):
    return None
