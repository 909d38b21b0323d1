"""The examples, on the public records."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from examples import mauna_loa, tides
from tests.helpers import DATA, ROOT, batch_fit, needs_data, waves
from tests.processes import hopfit_server
from tests.server.session import Session

pytestmark = needs_data


def run(example, *arguments):
    command = [sys.executable, ROOT / "examples" / example, *arguments]
    return subprocess.check_output(command, text=True)


def test_tides_match_noaa_and_survive_a_restart(options):
    path = DATA / "sensors" / "la_jolla_tides.csv"
    with hopfit_server(*options) as client:
        assert "M2     0.5139" in run("tides.py", path, "--url", str(client.base_url))
        session = Session(client, "la-jolla")
        before = session.get("coefficients")
        assert (before["version"], session.get()["rows"]) == (365, 8760)
    with hopfit_server(*options) as client:
        assert Session(client, "la-jolla").get("coefficients") == before
        fitted = tides.amplitudes(f"{client.base_url}/v1/sessions/la-jolla")
    for name, expected in tides.PUBLISHED.items():
        assert fitted[name] == pytest.approx(expected, rel=0.025)

    hours = (pd.Timestamp("2017-08-01") - pd.Timestamp(0)) / pd.Timedelta("1h") + np.arange(8760)
    constituents = [waves(hours, 360 / speed, 1) for speed in tides.DEGREES_AN_HOUR.values()]
    batch, _ = batch_fit(
        np.column_stack((np.ones(8760), *constituents)), pd.read_csv(path)[tides.LEVEL].to_numpy()
    )
    fit = before["coefficients"][tides.LEVEL]
    assert (np.abs(fit["values"] - batch) < 0.05 * np.array(fit["std_errors"])).all()


def test_mauna_loa_matches_a_batch_fit():
    path = DATA / "sensors" / "mauna_loa_co2.csv"
    assert "rising by 1.8" in run("mauna_loa.py", path)
    frame = pd.read_csv(path, comment="#").query("average > 0")
    years = frame["decimal"].to_numpy() - 2000
    design = np.column_stack((np.vander(years, 3, increasing=True), waves(years, 1, 2)))
    batch, _ = batch_fit(design, frame["average"].to_numpy())
    fit = mauna_loa.learn(path).coefficients()["average"]
    # The integral gives a missing week's time to its neighbours, and the batch fit does not.
    assert (np.abs(fit.values - batch) < fit.std_errors / 2).all()
