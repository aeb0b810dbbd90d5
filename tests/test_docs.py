import re
import shlex
import shutil

import pytest

from engine import cli
from scripts import settings_page
from tests.tables import ROOT


def examples(language, page="interface"):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "resources" / "samples", tmp_path / "resources" / "samples")
    monkeypatch.chdir(tmp_path)


def test_the_settings_page_is_current():
    assert settings_page.PAGE.read_text("utf-8") == settings_page.page(), "run: python -m scripts.settings_page"


@pytest.mark.parametrize("page", ["interface", "reasons"])
def test_the_python_example_prints_what_it_says(beside_the_samples, capsys, page):
    (example,) = examples("python", page)
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall("# (.*)", example)


def test_the_command_line_example_runs(beside_the_samples, tmp_path):
    (example,) = examples("sh")
    assert cli.main(shlex.split(example)[1:], None, None) == 0
    assert (tmp_path / "churn.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        linked = page.parent / (name or page.name)
        assert linked.exists()
        headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]
