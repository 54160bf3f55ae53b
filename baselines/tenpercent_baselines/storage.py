"""A saved model: a numpy archive of plain arrays, one of which holds JSON. Nothing is pickled."""

import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tenpercent_baselines.encoding import Encoding
from tenpercent_baselines.model import Model
from tenpercent_baselines.registry import find_model
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.ratings import Scale

FORMAT = 1


def save_model(path: Path, name: str, model: Model[Any], encoding: Encoding) -> None:
    header = {
        "format": FORMAT,
        "model": name,
        "settings": asdict(model.settings),
        "users": encoding.user_ids.to_pylist(),
        "items": encoding.item_ids.to_pylist(),
        "mean": encoding.mean,
        "deviation": encoding.deviation,
        "scale": encoding.scale,
    }
    arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8), **model.arrays}
    with path.open("wb") as file:
        np.savez(file, **arrays)


def load_model(path: Path) -> tuple[str, Model[Any], Encoding]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        if header["format"] != FORMAT:
            raise InputError(
                f"{path} is in format {header['format']}, and this version reads format {FORMAT}."
            )
        kind = find_model(header["model"]).load()
        encoding = Encoding(
            user_ids=pa.array(header["users"], pa.string()),
            item_ids=pa.array(header["items"], pa.string()),
            mean=header["mean"],
            deviation=header["deviation"],
            scale=Scale(*header["scale"]),
        )
        return header["model"], kind(kind.settings_type.parse(header["settings"]), arrays), encoding
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a saved model.") from error
