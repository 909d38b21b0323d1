"""A year of tides at La Jolla, sent to a running server as 365 daily windows.

    scripts/serve &
    .venv/bin/python examples/tides.py la_jolla_tides.csv

The file holds NOAA CO-OPS's hourly levels at station 9410230, from 2017-08-01 to 2018-07-31, in
feet and GMT (public domain, from tidesandcurrents.noaa.gov). Running this again changes nothing.
"""

import argparse
import itertools
import json
from pathlib import Path
from urllib.request import Request, urlopen

LEVEL = "Verified (ft)"
METRES_IN_A_FOOT = 0.3048
DEGREES_AN_HOUR = {
    "M2": 28.9841042,
    "S2": 30.0,
    "N2": 28.4397295,
    "K1": 15.0410686,
    "O1": 13.9430356,
    "P1": 14.9589314,
    "K2": 30.0821373,
    "Q1": 13.3986609,
}
# NOAA's amplitudes in metres, times this year's factors for the 18.6-year cycle of the Moon's node.
PUBLISHED = {
    "M2": 0.500 * 1.027,
    "S2": 0.204,
    "N2": 0.117 * 1.027,
    "K1": 0.332 * 0.924,
    "O1": 0.213 * 0.876,
}
SPEC = {
    "time": {"column": "time", "kind": "datetime", "from": ["Date", "Time (GMT)"], "step": "1h"},
    "basis": [
        {"type": "constant"},
        {
            "type": "harmonic",
            "of": "time",
            "periods": {name: f"{360 / speed}h" for name, speed in DEGREES_AN_HOUR.items()},
        },
    ],
    "outputs": {LEVEL: {}},
}


def call(method, url, body="", content_type="application/json"):
    request = Request(url, body.encode() or None, {"Content-Type": content_type}, method=method)
    with urlopen(request) as response:
        return json.load(response)


def send_year(session, path):
    call("PUT", session, json.dumps(SPEC))
    header, *rows = path.read_text().splitlines()
    for day in itertools.batched(rows, 24, strict=False):
        call("POST", f"{session}/chunks", "\n".join((header, *day)), "text/csv")


def amplitudes(session):
    harmonics = call("GET", f"{session}/coefficients")["coefficients"][LEVEL]["harmonics"]
    return {wave["name"]: wave["amplitude"] * METRES_IN_A_FOOT for wave in harmonics}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    arguments = parser.parse_args()
    session = f"{arguments.url}/v1/sessions/la-jolla"
    send_year(session, arguments.file)
    fitted = amplitudes(session)
    print("    fitted, m  NOAA, m")
    for name, expected in PUBLISHED.items():
        print(f"{name}  {fitted[name]:9.4f} {expected:8.4f}  {fitted[name] / expected - 1:+.2%}")
