"""A kernel's source as plain Python, beside its compiled twin."""

from importlib.util import module_from_spec, spec_from_file_location

from tests.tables import ROOT


def uncompiled(name):
    spec = spec_from_file_location(f"uncompiled.{name}", ROOT / f"{name.replace('.', '/')}.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    assert not module.cython.compiled
    return module
