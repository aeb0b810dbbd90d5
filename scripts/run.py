"""Sets Coppice up in `.venv`, then starts it, tests it, checks it or bundles it. Needs only Python."""

import argparse
import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / ("python.exe" if sys.platform == "win32" else "python")
KERNEL_TESTS = ("tests/splits", "tests/learn", "tests/model", "tests/edit")

# What Qt loads on Linux and its wheel does not carry, by Debian package.
QT_LIBRARIES = {
    "libdbus-1-3": "libdbus-1.so.3",
    "libegl1": "libEGL.so.1",
    "libfontconfig1": "libfontconfig.so.1",
    "libgl1": "libGL.so.1",
    "libglib2.0-0": "libglib-2.0.so.0",
    "libx11-xcb1": "libX11-xcb.so.1",
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-image0": "libxcb-image.so.0",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-randr0": "libxcb-randr.so.0",
    "libxcb-render-util0": "libxcb-render-util.so.0",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxcb-sync1": "libxcb-sync.so.1",
    "libxcb-util1": "libxcb-util.so.1",
    "libxcb-xfixes0": "libxcb-xfixes.so.0",
    "libxcb-xkb1": "libxcb-xkb.so.1",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}


def run(*command: str | Path, folder: Path = ROOT, **variables: str) -> None:
    status = subprocess.call([str(word) for word in command], cwd=folder, env={**os.environ, **variables})
    if status:
        raise SystemExit(status)


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_debian_packages(packages: list[str]) -> bool:
    """Install them if that needs no password. Otherwise print the line that does."""
    is_root = sys.platform != "win32" and os.geteuid() == 0
    may_sudo = shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0
    if not is_root and not may_sudo:
        print(f"Coppice needs system packages. Install them with:\n  sudo apt-get install {' '.join(packages)}")
        return False
    apt = ["apt-get"] if is_root else ["sudo", "-n", "apt-get"]
    run(*apt, "update", "-qq")
    run(*apt, "install", "-y", "-qq", "--no-install-recommends", *packages)
    return True


def prepare_system() -> None:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    packages = [package for package, library in QT_LIBRARIES.items() if not can_load(library)]
    if not PYTHON.exists() and subprocess.run([sys.executable, "-c", "import ensurepip"], check=False).returncode:
        packages.append("python3-venv")
    if packages and not install_debian_packages(packages):
        raise SystemExit(1)
    if not has_compiler() and not PYTHON.exists():  # Coppice runs without one, slowly
        install_debian_packages(["gcc", "libc6-dev", "python3-dev"])


def has_compiler() -> bool:
    """Whether the compiler that setuptools would use is installed, and Python's headers with it."""
    if sys.platform == "win32":  # Visual Studio's is on no path
        finder = Path(os.environ.get("PROGRAMFILES(X86)", ""), "Microsoft Visual Studio", "Installer", "vswhere.exe")
        wanted = ["-products", "*", "-requires", "Microsoft.VisualStudio.Component.VC.Tools.*"]
        is_there = bool(answer_of(finder, *wanted, "-property", "installationPath"))
    elif sys.platform == "darwin":  # cc is always there, if only to offer the real one
        tools = answer_of("xcode-select", "--print-path")
        is_there = bool(tools) and Path(tools).exists()
    else:
        is_there = bool(shutil.which((os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]))
    return is_there and Path(sysconfig.get_path("include"), "Python.h").exists()


def answer_of(*command: str | Path) -> str:
    """What a program prints. Empty if it is missing or fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def fingerprint(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def kernel_fingerprint() -> str:
    return fingerprint(*sorted([*ROOT.glob("engine/**/*_kernel.py"), *ROOT.glob("engine/**/*.pxd"), ROOT / "setup.py"]))


def when_changed(name: str, inputs: str, *command: str | Path, also: dict[str, str] | None = None) -> None:
    """Run a step unless it has run on these inputs. `also` has the inputs of other steps whose work it does."""
    stamp = ENVIRONMENT / f"{name}.stamp"
    if not stamp.exists() or stamp.read_text() != inputs:
        print(f"Setting up: {name}", flush=True)
        run(*command)
        for step, done in {name: inputs, **(also or {})}.items():
            (ENVIRONMENT / f"{step}.stamp").write_text(done)


def prepare(developing: bool) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        raise SystemExit("Coppice needs Python 3.11 or later.")
    prepare_system()
    if not PYTHON.exists():
        print("The first start takes a few minutes.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
    pins = fingerprint(ROOT / "pyproject.toml", ROOT / "constraints.txt")
    kernels = f"{kernel_fingerprint()} {has_compiler()}"
    pip: list[str | Path] = [PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-cconstraints.txt"]
    when_changed("build tools", pins, *pip, "setuptools", "Cython")
    name, package = ("libraries and development tools", ".[dev]") if developing else ("libraries", ".")
    also = {"libraries": pins, "kernels": kernels}
    when_changed(name, pins, *pip, "--no-build-isolation", "-e", package, also=also)
    when_changed("kernels", kernels, PYTHON, "setup.py", "-q", "build_ext", "--inplace")


def copy_checkout(folder: Path) -> Path:
    """Without its compiled kernels, and with the reference material beside it if there is any."""
    copy, left_out = folder / "coppice", shutil.ignore_patterns(".*", "build", "dist", "*.so", "*.pyd", "__pycache__")
    shutil.copytree(ROOT, copy, ignore=left_out, dirs_exist_ok=True)
    if (shared := ROOT.parent / "shared").exists():
        shutil.copytree(shared, folder / "shared", ignore=left_out, dirs_exist_ok=True)
    return copy


def compile_kernels(python: Path, copy: Path, **variables: str) -> None:
    run(python, "setup.py", "-q", "build_ext", "--inplace", folder=copy, **variables)
    run(python, "-c", "import engine.base.kernels as it; assert not it.uncompiled_kernels()", folder=copy)


def test_with_bounds_checks(arguments: list[str]) -> None:
    """In a copy, so that the checkout keeps its quick kernels."""
    with tempfile.TemporaryDirectory() as temporary:
        copy = copy_checkout(Path(temporary))
        compile_kernels(PYTHON, copy, COPPICE_CHECK_BOUNDS="1")
        # Most kernels can't raise, so Python only reports their errors.
        strict = ["-W", "error::pytest.PytestUnraisableExceptionWarning"]
        run(PYTHON, "-m", "pytest", *strict, *(arguments or ["-q", "-n", "2", *KERNEL_TESTS]), folder=copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["app", "test", "bounds", "check", "bundle"])
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="passed on to Coppice, pytest or scripts/bundle.py")
    arguments = parser.parse_args()
    prepare(developing=arguments.action != "app")
    if arguments.action == "app":
        run(PYTHON, ROOT / "main.py", *arguments.rest, folder=Path.cwd())
    elif arguments.action == "test":
        run(PYTHON, "-m", "pytest", *(arguments.rest or ["-q", "-n", "2"]))
    elif arguments.action == "bounds":
        test_with_bounds_checks(arguments.rest)
    elif arguments.action == "check":
        run(PROGRAMS / "ruff", "check", ".")
        run(PROGRAMS / "ruff", "format", "--check", ".")
        run(PROGRAMS / "mypy")
        run(PROGRAMS / "lint-imports")
    else:
        run(PYTHON, "-m", "scripts.bundle", *arguments.rest)


if __name__ == "__main__":
    main()
