"""sightings.py: streams the features of a GeoJSON file with ijson, and counts them by species."""

import io
import json
from collections import Counter

import ijson

features = [
    {
        "geometry": {"type": "Point", "coordinates": [i % 360 - 179.5, i % 170 - 84.25]},
        "properties": {"species": f"species {i % 50}", "year": 1990 + i % 30},
    }
    for i in range(2000)
]
document = json.dumps({"features": features}).encode()

while True:
    stream = ijson.items(io.BytesIO(document), "features.item")
    Counter(feature["properties"]["species"] for feature in stream)
    print(1, flush=True)
