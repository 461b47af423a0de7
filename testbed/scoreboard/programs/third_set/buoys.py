"""buoys.py pattern|comma: reads tables of buoys with pandas, which has no C parser for patterns."""

import io
import sys

import numpy as np
import pandas as pd

table = pd.DataFrame(np.random.default_rng().random((10_000, 12)).round(4))
text = table.to_csv(index=False).replace(",", ", ")
options = {"sep": r",\s*"} if sys.argv[1] == "pattern" else {"skipinitialspace": True}
while True:
    pd.read_csv(io.StringIO(text), **options).mean()
    print(1, flush=True)
