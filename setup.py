"""Compiles every `*_kernel.py` and lists the packages. The rest is described in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_namespace_packages, setup

CHECK_BOUNDS = os.environ.get("COPPICE_CHECK_BOUNDS") == "1"
# No fused multiply-add, so that a tree is the same on every processor.
FLAGS = [] if sys.platform == "win32" else ["-O1" if CHECK_BOUNDS else "-O3", "-g0", "-ffp-contract=off"]
SHARED = "engine.base.shared_kernel"  # Cython writes its source

sources = {
    ".".join(path.with_suffix("").parts): path.as_posix() for path in sorted(Path("engine").rglob("*_kernel.py"))
}
kernels = cythonize(
    [Extension(name, [] if name == SHARED else [path], extra_compile_args=FLAGS) for name, path in sources.items()],
    shared_utility_qualified_name=SHARED,
    build_dir="build/checked" if CHECK_BOUNDS else "build/kernels",
    compiler_directives={
        "language_level": 3,
        "boundscheck": CHECK_BOUNDS,
        "wraparound": False,
        "initializedcheck": False,
        "cdivision": True,
        "show_performance_hints": not CHECK_BOUNDS,
    },
)
for kernel in kernels:
    kernel.optional = True  # without a C compiler the same files run as plain Python

setup(
    ext_modules=kernels,
    options={"build_ext": {"parallel": os.cpu_count()}},
    packages=[
        *find_namespace_packages(include=["engine*", "gui*"]),
        "resources",
        "resources.manual",
        "coppice_desktop",
    ],
    package_dir={"resources.manual": "docs", "coppice_desktop": "scripts/command"},  # Help reads the manual offline
)
