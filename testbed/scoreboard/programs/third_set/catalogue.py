"""catalogue.py THREADS: each thread queries a SQLite database of its own."""

import os
import random
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

QUERY = """SELECT count(*) FROM sources
           WHERE lower(replace(trim(name), ' ', '') || '/' || band) LIKE ?"""


def search(_):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE sources (name TEXT, band TEXT)")
    rows = ((f" NGC {random.randrange(8000)} ", random.choice("UBVRI")) for _ in range(50_000))
    database.executemany("INSERT INTO sources VALUES (?, ?)", rows)
    while True:
        database.execute(QUERY, (f"ngc{random.randrange(80)}%/v",)).fetchone()
        os.write(1, b"1\n")


threads = int(sys.argv[1])
with ThreadPoolExecutor(threads) as pool:
    list(pool.map(search, range(threads)))
