"""The bundle itself is built and self-tested by `scripts/run.py bundle`."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pandas
import pytest
import python_calamine
from PIL import Image

from scripts import floors, run
from scripts.bundling.icons import write_icon
from scripts.bundling.notices import write_notices
from tests.tables import ROOT


@pytest.mark.parametrize("suffix", [".ico", ".icns"])
def test_the_icon_is_drawn_in_each_systems_format(tmp_path, suffix):
    with Image.open(write_icon(tmp_path / f"icon{suffix}")) as icon:
        pixels = icon.convert("RGBA").resize((64, 64))
    assert pixels.getpixel((0, 0))[3] == 0 and pixels.getpixel((52, 48)) == (0x1F, 0x7A, 0x56, 255)


def test_the_notices_cover_what_is_bundled_and_only_that(tmp_path):
    text = write_notices(tmp_path / "notices.txt", [pandas.__file__]).read_text("utf-8")
    assert f"\npandas {pandas.__version__}\n" in text and "AQR Capital Management" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text and "\npytest " not in text


def test_the_notices_name_what_is_compiled_into_a_library_with_its_licence(tmp_path):
    text = write_notices(tmp_path / "notices.txt", [python_calamine.__file__]).read_text("utf-8")
    crates = dict(re.findall(r"^([\w-]+) [\d.]+\S*: (.+?)\. Copyright ", text, re.MULTILINE))
    assert crates["calamine"] == "MIT" and {"quick-xml", "zip", "pyo3"} < set(crates) and "autocfg" not in crates
    for name, licences in [*crates.items(), ("libiconv", "LGPL-2.1")]:
        for choices in licences.split(" AND "):
            assert name in text and any(f"=\n{it}\n=" in text for it in re.findall(r"[\w.-]+", choices)), name


@pytest.mark.parametrize("system", ["win32", "darwin", "linux"])
def test_a_compiler_is_noticed_once_it_is_installed(system, tmp_path, monkeypatch):
    (tmp_path / "Python.h").touch()
    monkeypatch.setattr(run.sysconfig, "get_path", lambda name: str(tmp_path))
    monkeypatch.setattr(run, "sys", SimpleNamespace(platform=system))
    for is_installed in (False, True):
        has_cc = {"win32": False, "darwin": True}.get(system, is_installed)
        monkeypatch.setattr(run.shutil, "which", lambda name, has_cc=has_cc: name if has_cc else None)
        monkeypatch.setattr(run, "answer_of", lambda *_, said=str(tmp_path) * is_installed: said)
        assert run.has_compiler() == is_installed


def test_every_dependency_has_a_floor_that_its_pin_meets():
    def numbers(line):
        name, version = line.lower().replace("_", "-").split("==")
        return name, tuple(map(int, re.findall(r"\d+", version)))

    pins = dict(numbers(line) for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line)
    lowest = dict(numbers(line) for line in floors.requirements() if "==" in line)
    assert len(lowest) > 10 and all(pins[name] >= floor for name, floor in lowest.items())


def test_a_set_up_step_runs_again_only_when_its_inputs_change(tmp_path, monkeypatch):
    done = []
    monkeypatch.setattr(run, "ENVIRONMENT", tmp_path)
    monkeypatch.setattr(run, "run", done.append)
    run.when_changed("libraries", "pins", "install", also={"kernels": "old"})
    run.when_changed("libraries", "pins", "install again")
    run.when_changed("kernels", "old", "compile again")
    run.when_changed("kernels", "new", "compile")
    assert done == ["install", "compile"]


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_the_menu_entry_is_added_from_an_awkward_folder_and_removed(tmp_path):
    bundle, home = tmp_path / "été 100% $x", tmp_path / "home"
    for folder in ("desktop", "icons"):
        shutil.copytree(ROOT / "resources" / folder, bundle / "_internal" / "resources" / folder)
    script = shutil.copy(ROOT / "resources" / "desktop" / "add-to-menu.sh", bundle)
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    subprocess.run(["sh", script], env=environment, check=True)
    entry = (home / ".local/share/applications/coppice.desktop").read_text("utf-8")
    assert entry.count("Exec=") == 1 and f'Exec="{tmp_path}/été 100%% \\\\$x/Coppice" %f' in entry
    assert (home / ".local/bin/coppice").readlink() == bundle / "Coppice"
    subprocess.run(["sh", script, "--remove"], env=environment, check=True)
    assert not list(home.rglob("*coppice*"))


def test_the_command_runs_none_of_the_users_own_files(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    module, function = project["scripts"]["coppice"].split(":")
    site, own = tmp_path / "site", tmp_path / "own"
    shutil.copytree(ROOT / "scripts" / "command", site / module)
    for package in ("engine", "gui"):
        shutil.copytree(ROOT / package, site / package, ignore=shutil.ignore_patterns("*.so", "*.pyd", "__pycache__"))
    own.mkdir()
    for name in ("main", "engine", "gui"):
        (own / f"{name}.py").write_text("raise SystemExit('the user\\'s own')")
    command = [sys.executable, "-P", "-c", f"from {module} import {function}; {function}()", "--version"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([".", str(site)])}
    assert subprocess.check_output(command, cwd=own, env=environment, text=True).startswith("Coppice ")
    assert project["name"] == "coppice-desktop"


def test_the_python_interface_loads_no_library_that_only_some_work_needs():
    program = "import sys, engine.api; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split())
    assert "pandas" in loaded and not loaded & {"clevercsv", "matplotlib", "pptx", "PySide6", "sqlglot", "xlsxwriter"}
