"""Carbon dioxide at Mauna Loa: a trend and a seasonal cycle, learned a year at a time, no server.

    .venv/bin/python examples/mauna_loa.py co2_weekly_mlo.csv

The file holds the weekly means of the NOAA Global Monitoring Laboratory (gml.noaa.gov/ccgg/trends),
which are free to use with credit.
"""

import csv
import itertools
import sys
from pathlib import Path

import hopfit

SPEC = {
    "time": {"column": "decimal", "unit": "1y", "step": "1w"},
    "basis": [
        {"type": "polynomial", "of": "decimal", "degree": 2, "origin": 2000},
        {"type": "harmonic", "of": "decimal", "periods": {"year": "1y"}, "order": 2},
    ],
    "outputs": {"average": {}},
    "missing": [-999.99],
}


def learn(path):
    model = hopfit.Model(SPEC)
    rows = csv.DictReader(line for line in path.read_text().splitlines() if line[:1] != "#")
    for year, weeks in itertools.groupby(rows, lambda row: row["year"]):
        receipt = model.update(list(weeks))
        if year.endswith("0"):
            print(f"{year} was forecast to within {receipt.outputs['average'].rmse:.2f} ppm (RMS)")
    return model


if __name__ == "__main__":
    model = learn(Path(sys.argv[1]))
    fit = model.coefficients()["average"]
    print(f"In 2000: {fit.values[0]:.1f} ppm, rising by {fit.values[1]:.2f} ppm a year")
    print(f"Amplitude of the yearly cycle: {fit.harmonics[0].amplitude:.2f} ppm")
    print(
        f"Forecast for May 2024: {model.predict({'decimal': 2024.37})['average'].mean[0]:.1f} ppm"
    )
