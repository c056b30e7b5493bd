"""The features that abess and LightGBM choose, for each problem in a folder, and how long abess takes."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from abess import LogisticRegression
from lightgbm import LGBMClassifier

from benchmarks.data import TARGET


def choices(raw: Path, sizes: list[int]) -> dict[str, Any]:
    frame, woe = pd.read_parquet(raw), np.load(raw.with_suffix(".npy"))
    bad = frame.pop(TARGET).to_numpy()
    start = time.perf_counter()
    fits = [LogisticRegression(support_size=[min(size, woe.shape[1])], thread=0).fit(woe, bad) for size in sizes]
    found = {"abess": [np.flatnonzero(fit.coef_).tolist() for fit in fits], "seconds": time.perf_counter() - start}
    if len(sizes) > 1:  # one size is asked for only to be timed
        text = frame.select_dtypes(exclude="number").columns
        frame = frame.astype(dict.fromkeys(text, "category")).set_axis(range(frame.shape[1]), axis=1)
        gains = LGBMClassifier(importance_type="gain", verbose=-1, n_jobs=1).fit(frame, bad).feature_importances_
        found["LightGBM"] = [np.argsort(-gains)[:size].tolist() for size in sizes]
    return found


if __name__ == "__main__":
    asked = list(map(int, sys.argv[2:]))
    print(json.dumps({path.stem: choices(path, asked) for path in Path(sys.argv[1]).glob("*.parquet")}))
