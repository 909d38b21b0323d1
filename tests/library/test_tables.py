"""Tables in memory and as files."""

import io
import json
import re
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hopfit
from hopfit.problem import Problem
from hopfit.tables.formats import ARROW, CSV, JSON, NDJSON, read_table
from tests.helpers import (
    BASE,
    BASE_Q,
    BASE_SPEC,
    CONSTANT,
    DATA,
    DATETIMES,
    assert_close,
    fitted,
    needs_data,
    spec,
    values,
)

ROWS = [{"t": t, "y": y} for t, y in zip(BASE["t"], BASE["y"], strict=True)]


def read(body, media_type=CSV, model_spec=BASE_SPEC):
    problem = Problem(model_spec)
    body = body.encode() if isinstance(body, str) else body
    return problem.read_chunk(read_table(body, media_type, problem.columns))


def instants(column, **time):
    chunk = Problem(spec(CONSTANT, time=DATETIMES | time)).read_chunk(
        {"t": column, "y": [1] * len(column)}
    )
    return chunk.inputs["t"].astype("M8[ns]")


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        {" Y": ("1", " 3 ", "5.0", "7e0"), "T ": range(4), "other": object()},
        {"t": np.arange(4, dtype=np.uint8), "y": [Decimal(1), np.float32(3), 5, "7"]},
        {"t": [0, 1, 2, 3, 9], "y": np.ma.masked_equal([1, 3, 5, 7, 0], 0)},
        pd.DataFrame(BASE),
        pd.DataFrame(BASE).set_index("t"),
        pd.DataFrame(BASE).to_records(),
        pd.DataFrame([*ROWS, {"t": 9}]).astype("Int64"),
        pd.DataFrame(BASE).astype(str).astype("category"),
        pl.DataFrame(BASE),
        pl.DataFrame(BASE).cast(pl.String),
        dict(zip("ty", pl.DataFrame(BASE), strict=True)),
        pa.table(BASE),
        {name: pa.array(column) for name, column in BASE.items()},
    ],
)
def test_tables_in_memory(table):
    assert_close(values(fitted(BASE_SPEC, table)), BASE_Q)


@pytest.mark.parametrize(
    "cell",
    [None, float("nan"), "", " ", "NaN", "na", "-", "Unavailable", "UNKNOWN", -999.99, "ERR"],
)
@pytest.mark.parametrize("column", ["t", "y"])
def test_missing_values_are_skipped_and_counted(column, cell):
    model = hopfit.Model(BASE_SPEC | {"missing": [-999.99, "err"]})
    receipt = model.update([*ROWS, {"t": 9, "y": 9, column: cell}])
    assert (receipt.rows, receipt.skipped, receipt.outputs["y"].missing) == (4, 1, 1)
    assert_close(values(model), BASE_Q)


def test_a_marker_is_found_in_single_precision():
    table = {"t": [0, 1], "y": np.array([1, -999.99], np.float32)}
    assert fitted(BASE_SPEC | {"missing": [-999.99]}, table).rows == 1


@pytest.mark.parametrize(
    "cell", [1e150, -1e200, float("inf"), 10**400, "1e400", "12 V", "1,5", True, [1], {"a": 1}]
)
def test_a_bad_cell_is_named(cell):
    with pytest.raises(hopfit.InvalidData, match="Row 3, column 'y'"):
        fitted(BASE_SPEC, {"t": [0, 1, 2, 3], "y": [1, 3, cell, 7]})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"y": [1]}, "needs the column 't'"),
        ({"t": [1], "z": [1]}, "needs an output"),
        ({"t": [1, 2], "y": [1]}, "'y' has 1 value(s)"),
        ({"t": [], "y": []}, "no rows"),
        ({"t": [1], "Y": [1], "y ": [1]}, "2 columns match"),
        ({"t": np.ones((2, 2)), "y": [1, 2]}, "2 dimensions"),
        ({"t": np.array(["2024-01-01"], "M8[D]"), "y": [1]}, "holds datetimes"),
        (pa.table({"t": [1], "y": [[1]]}), "holds list"),
        ([[0, 1]], "must name its values"),
        ("t,y", "A table is"),
    ],
)
def test_a_bad_table_is_explained(table, message):
    with pytest.raises(hopfit.InvalidData, match=re.escape(message)):
        fitted(BASE_SPEC, table)


def test_an_exact_name_wins():
    receipt = hopfit.Model(BASE_SPEC).update(BASE | {"T": ["warm"] * 4})
    assert receipt.ignored_columns == ["T"]


def test_row_weights():
    weighted = spec(CONSTANT, row_weight="w")
    model = fitted(weighted, {"t": range(4), "y": [1, 5, 9, 9], "w": [3, 1, 0, None]})
    assert (model.rows, values(model)[0]) == (2, pytest.approx(2))
    with pytest.raises(hopfit.InvalidData, match=r"Row 1, column 'w'.*negative"):
        model.update({"t": 1, "y": 1, "w": -1})


MOMENT = np.datetime64("2024-03-05T09:30:00", "ns")


@pytest.mark.parametrize(
    ("column", "time"),
    [
        (["2024-03-05T09:30:00Z", "2024-03-05 11:30+02:00", "2024-03-05T09:30"], {}),
        (["2024/3/5 9:30", "20240305T093000z", "2024-03-05 10:30:00 +0100"], {}),
        (["2024-03-05 10:30", "2024-03-05 09:30:00 UTC"], {"timezone": "Europe/Berlin"}),
        (["5 Mar 2024 09:30", "05-MAR-2024 9:30:00", "March 5, 2024 09:30"], {}),
        ([1709631000], {"timezone": "Europe/Berlin"}),
        (["1709631000.0"], {}),
        (["05/03/24 9:30:00.0 AM", "2024-03-05T09:30Z"], {"format": "%d/%m/%y %I:%M:%S.%f %p"}),
        ([202403050930], {"format": "%Y%m%d%H%M"}),
        ([datetime(2024, 3, 5, 9, 30, tzinfo=UTC)], {"timezone": "Asia/Tokyo"}),
        (np.array(["2024-03-05T05:30"], "M8[m]"), {"timezone": "-04:00"}),
        (
            pd.Series([MOMENT]).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
            {"timezone": "-04:00"},
        ),
        (pl.Series([datetime(2024, 3, 5, 9, 30)]), {}),
    ],
)
def test_spellings_of_one_instant(column, time):
    np.testing.assert_array_equal(instants(column, **time), [MOMENT] * len(column))


def test_daylight_saving_on_the_day_it_changes_and_far_ahead():
    local = ["2024-03-31 01:30", "2024-03-31 03:30", "2050-07-01 12:00"]
    expected = np.array(["2024-03-31T00:30", "2024-03-31T01:30", "2050-07-01T10:00"], "M8[ns]")
    np.testing.assert_array_equal(instants(local, timezone="Europe/Berlin"), expected)


def test_fractional_unix_seconds_mean_their_decimals():
    assert instants([1709631000.1])[0] == MOMENT + np.timedelta64(100, "ms")


@pytest.mark.parametrize(
    ("column", "time", "message"),
    [
        (["2024-01-01", "01/02/2024"], {}, "Row 2.*never guessed"),
        (["2024-02-30"], {}, "not an ISO"),
        (["30.02.2024"], {"format": "%d.%m.%Y"}, "does not match"),
        (["2024-10-27 02:30"], {"timezone": "Europe/Berlin"}, "clock change"),
        (["2024-03-31 02:30"], {"timezone": "Europe/Berlin"}, "clock change"),
        ([1709631000000], {}, "milliseconds"),
        (["45304.5"], {}, "spreadsheet"),
        (np.array(["3000-01-01"], "M8[D]"), {}, "years"),
    ],
)
def test_doubtful_datetimes_are_refused(column, time, message):
    with pytest.raises(hopfit.InvalidData, match=message):
        instants(column, **time)


@pytest.mark.parametrize(
    "text",
    [
        "t,y\n0,1.5\n1,-2\n",
        "\ufeffT ; Y\r\n0;1,5\r\n\r\n1;-2\r\n;\r\n",
        "t\ty\r0\t1,5\r  \r1\t-2",
        'sep=,\nLogger 7, "hall\n\n# t, y\nt, y, note\n0, "1.5", "a,\nb"\n# paused\n1, -2,\n',
        "t,y\n0,1.5\n1,−2\n",
        "# t,y\n# in volts, rounded, raw\n0,1.5\n1,-2\n",
        "t,y,\n0,1.5\n1,-2\n",
        "t,y\n0,1.5,\n1,-2,\n",
        'y,t\n"1,5",0\n-2,1\n',
    ],
)
def test_csv_as_people_save_it(text):
    chunk = read(text)
    assert (chunk.sent, chunk.inputs["t"].tolist(), chunk.outputs["y"].tolist()) == (
        2,
        [0, 1],
        [1.5, -2],
    )


@pytest.mark.parametrize(
    ("body", "media_type", "message"),
    [
        ("t,y\n0,1,5\n1,2,5\n", CSV, "more cells"),
        ("t,y,z\n0,1,2\n1,2\n", CSV, "Row 2 below the header"),
        ("t\ty\n0\t1,234\n", CSV, "thousands"),
        ("t;y\n0;1,5\n1;1.234\n", CSV, "mix of decimal marks"),
        ('t,y,note\n0,1,"open\n1,2,x\n', CSV, "quote"),
        ("t,y,y\n0,1,2\n", CSV, "2 columns match"),
        ("0,1\n1,2\n", CSV, "needs the column 't'"),
        ("t,y\n", CSV, "no rows"),
        (b"t,y,\xb0C\n0,1,2\n", CSV, "UTF-8"),
        ("", CSV, "empty"),
        ("t,y\n0,1\n", JSON, "Content-Type"),
        ('{"t": [0], "y": [1e400]}', JSON, "Row 1, column 'y'"),
        ("[" * 5000, JSON, "not valid JSON"),
        ('{"t": 0, "y": 1}\n{"t": 1,\n', NDJSON, "Line 2"),
        (b"\xff\xff\xff\xff\x08\0\0\0garbage!", ARROW, "Arrow"),
    ],
)
def test_bad_files_are_explained(body, media_type, message):
    with pytest.raises(hopfit.InvalidData, match=message):
        read(body, media_type)


def test_all_formats_agree():
    stream = io.BytesIO()
    pl.DataFrame(BASE).write_ipc_stream(stream)
    bodies = {
        JSON: json.dumps(ROWS),
        NDJSON: "\n\n".join(map(json.dumps, ROWS)),
        CSV: pd.DataFrame(BASE).to_csv(),
        ARROW: stream.getvalue(),
    }
    for media_type, body in bodies.items():
        assert read(body, media_type).outputs["y"].tolist() == BASE["y"]


HOBO_TEMPERATURE = "Temp, °C (LGR S/N: 20889887, SEN S/N: 20889887)"
SENSORS = {
    "la_jolla_tides": ({"from": ["Date", "Time (GMT)"]}, "Verified (ft)", 0),
    "la_jolla_weather": ({"column": "date time", "format": "%m/%d/%Y %H:%M"}, " AT", 0),
    "mauna_loa_co2": ({"from": ["year", "month", "day"], "format": "%Y %m %d"}, "average", 51),
    "machine_temperature": ({"column": "timestamp"}, "value", 0),
    "office_temperature": ({"column": "timestamp"}, "value", 0),
    "hobo_logger": (
        {"column": "Date Time, GMT-04:00", "format": "%m/%d/%y %I:%M:%S %p"},
        HOBO_TEMPERATURE,
        1,
    ),
    "influx_meter": ({"column": "time"}, "kWh.first_value", 0),
}


@needs_data
@pytest.mark.parametrize("name", SENSORS)
def test_real_files_read_as_pandas_reads_them(name):
    time, output, preamble = SENSORS[name]
    path = DATA / "sensors" / f"{name}.csv"
    model_spec = spec(CONSTANT, time=DATETIMES | time, outputs={output: {}}, missing=[-999.99])
    chunk = read(path.read_bytes(), CSV, model_spec)
    expected = pd.read_csv(path, skiprows=preamble, na_values=["-", -999.99])[output]
    assert_close(np.sort(chunk.outputs[output]), np.sort(expected))
