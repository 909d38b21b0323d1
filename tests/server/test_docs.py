"""Every example in the README and the manual runs, and says what its comments say."""

import json
import re
import subprocess
import sys

import pytest

import hopfit
from tests.helpers import ROOT
from tests.processes import environment
from tests.server.session import Session

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in pages for block in pattern.findall(page.read_text())]


def run_curl(client, page):
    (script,) = blocks("bash", [ROOT / page])
    script = script.replace("http://127.0.0.1:8000", str(client.base_url).rstrip("/"))
    strict = 'set -eo pipefail; curl() { command curl -sS --fail -w "\\n" "$@"; }\n'
    env = environment(NO_PROXY="127.0.0.1")
    return subprocess.check_output(["bash", "-c", strict + script], text=True, env=env).splitlines()


def test_the_walk_through(client):
    *_, coefficients, predictions = map(json.loads, run_curl(client, "README.md"))
    fit, forecast = coefficients["coefficients"]["temp"], predictions["predictions"]["temp"]
    figures = [fit["values"][0], fit["harmonics"][0]["amplitude"]]
    figures += [forecast[field][0] for field in ("mean", "lower", "upper")]
    comments = " ".join(re.findall(r"# (.*)", blocks("bash")[0]))
    assert [f"{figure:.1f}" for figure in figures] == re.findall(r"\d+\.\d", comments)
    assert Session(client, "room").get()["outputs"]["temp"]["covered"] == [[0, 45]]


def test_the_http_page(client):
    header, first, *_ = run_curl(client, "docs/http.md")[2:]
    assert header == "rpm,head,kw.mean,kw.std,kw.lower,kw.upper"
    assert float(first.split(",")[2]) == pytest.approx(1.5, abs=0.02)


@pytest.mark.parametrize("program", blocks("python"))
def test_python_examples(program, tmp_path):
    output = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=tmp_path)
    assert output.splitlines() == re.findall(r"print\(.*\)  # (.*)", program)


@pytest.mark.parametrize("text", blocks("json"))
def test_specs(text):
    assert hopfit.Model(text).version == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
