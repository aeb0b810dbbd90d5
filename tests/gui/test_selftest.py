import subprocess
import sys

import engine
from engine.reading.formats import SUFFIXES, format_of
from gui import selftest
from resources import FORMAT_SAMPLES
from tests.tables import ROOT


def test_the_selftest_passes_from_another_folder_and_leaves_nothing_there(tmp_path):
    (folder := tmp_path / "elsewhere").mkdir()
    result = subprocess.run([sys.executable, ROOT / "main.py", "selftest"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0 and result.stdout.count("\nok ") == len(selftest.CHECKS), result.stdout
    assert list(tmp_path.rglob("*")) == [folder]


def test_there_is_a_sample_of_every_format():
    assert {format_of(path) for path in FORMAT_SAMPLES.iterdir()} == set(SUFFIXES.values())


def test_a_missing_library_fails_it(monkeypatch, tmp_path, capsys):
    def lacking(path):
        raise ModuleNotFoundError("pyreadstat")

    monkeypatch.setattr(engine, "read_table", lacking, raising=False)
    assert not selftest.passes(selftest.read_formats, tmp_path)
    assert "pyreadstat" in capsys.readouterr().out
