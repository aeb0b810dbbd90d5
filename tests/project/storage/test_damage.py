"""A damaged file is refused in one line, or else what loads can be used. COPPICE_DAMAGE_ROUNDS runs more seeds."""

import copy
import os
import random
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.export.english import tree_english
from engine.model.tree import Tree
from engine.prepare.plan import prepare
from engine.project import revising
from engine.project.scoring import headline
from engine.project.storage import archive, load_project, save_project
from tests.project.storage.projects import assert_same, grown, pack, project_of, unpack

ROUNDS = int(os.environ.get("COPPICE_DAMAGE_ROUNDS", 60))
ODD_VALUES = (None, -1, 0, 1, 2, 7, 2**31, 10**30, 0.5, float("nan"), "", "text", "\ud800", True, [], [0], {}, {"a": 1})
ODD_NUMBERS = (-3, -2, -1, 0, 1, 2, 3, 9, 200, 2**31 - 1)
MODELS = {
    "cart": {"cp": 0.02},
    "c45": {"method": "c45", "target": "three", "max_depth": 3},
    "forest": {"method": "forest", "n_trees": 2, "max_depth": 2, "rule": "majority"},
    "boosting": {"method": "boosting", "target": "amount", "n_trees": 2, "max_depth": 2},
    "stacking": {"method": "stacking", "n_trees": 2, "max_depth": 2, "stacker": "tree", "stack_on": "holdout"},
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for name, settings in MODELS.items():
        save_project(project_of(grown(**settings)), folder / f"{name}.coppice")
    return {name: folder / f"{name}.coppice" for name in MODELS}


def is_refused(path):
    try:
        document = load_project(path, Progress())
    except CoppiceError as error:
        assert path.name in str(error) and "\n" not in str(error)
        str(error).encode()
        return True
    use(document)
    return False


def use(document):
    for run in document.runs:
        model, columns = run.model, run.model.schema.columns
        headline(run).encode()
        run.recipe.objection(model.schema.classifies)
        matrix = np.random.default_rng(0).normal(50, 40, (50, len(columns)))
        for place, column in enumerate(columns):
            matrix[:, place] = np.arange(50) % (len(column.levels) + 1) - 1 if column.has_levels else matrix[:, place]
        matrix[::3, ::2] = np.nan
        assert len(model.decide(matrix)) == len(matrix)
        if isinstance(model, Tree):
            tree_english(model).encode()
            revising.with_size(run, 0)
    if document.table:
        try:
            prepare(document.table, document.plan)
        except CoppiceError as error:
            assert "filter" in str(error)


def places_in(value):
    """Every (container, key) of a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *places_in(value[key])]]


def test_altered_bytes_are_refused_or_harmless(originals, tmp_path):
    whole, original, path = originals["cart"].read_bytes(), load_project(originals["cart"]), tmp_path / "bad.coppice"
    refusals = 0
    for seed in range(ROUNDS):
        rng, content = random.Random(seed), bytearray(whole)
        for _ in range(rng.choice([1, 1, 4])):
            content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        path.write_bytes(content[: rng.randrange(len(content))] if seed % 5 == 0 else content)
        if is_refused(path):
            refusals += 1
        else:
            assert_same(original, load_project(path))
    assert refusals > ROUNDS / 2


@pytest.mark.parametrize("name", MODELS)
def test_an_altered_manifest_is_refused_or_usable(originals, tmp_path, name):
    whole, entries = unpack(originals[name])
    refusals = 0
    for seed in range(ROUNDS):
        rng, manifest = random.Random(f"{name} {seed}"), copy.deepcopy(whole)
        container, key = rng.choice(places_in(manifest))
        if rng.random() < 0.2:
            del container[key]
        else:
            container[key] = rng.choice(ODD_VALUES)
        refusals += is_refused(pack(tmp_path / "bad.coppice", manifest, entries))
    assert refusals > ROUNDS / 2


@pytest.mark.parametrize("name", MODELS)
def test_an_altered_array_is_refused_or_usable(originals, tmp_path, name):
    manifest, entries = unpack(originals[name])
    references = [holder for holder, key in places_in(manifest) if key == "array" and all(holder["shape"])]
    refusals = 0
    for seed in range(ROUNDS):
        rng = random.Random(f"{name} {seed}")
        reference = rng.choice(references)
        entry, kind = f"arrays/{reference['array']}", reference["type"].replace("bool", "int8")
        array = np.frombuffer(entries[entry], kind).copy()
        odd = (*ODD_NUMBERS, np.nan, np.inf, 1e300) if kind == "float64" else ODD_NUMBERS
        array[rng.randrange(len(array))] = np.array(rng.choice(odd)).astype(kind)
        refusals += is_refused(pack(tmp_path / "bad.coppice", manifest, {**entries, entry: array.tobytes()}))
    assert refusals > ROUNDS / 4


@pytest.mark.parametrize(
    ("array", "value", "reason"),
    [
        ("n_children", 9, "nodes and branches do not add up"),
        ("column", 99, "column does not exist"),
        ("column", -1, "column does not exist"),
        ("branch", 2, "branch that does not exist"),
        ("missing", 2, "branch that does not exist"),
    ],
)
def test_an_index_that_a_kernel_would_follow_is_checked(originals, tmp_path, array, value, reason):
    manifest, entries = unpack(originals["cart"])
    entry = f"arrays/{manifest['models'][0]['tree'][array]['array']}"
    entries[entry] = np.int32(value).tobytes() + entries[entry][4:]
    with pytest.raises(CoppiceError, match=f"is damaged: .*{reason}"):
        load_project(pack(tmp_path / "bad.coppice", manifest, entries))


def test_a_newer_file_says_to_update(originals, tmp_path):
    manifest, entries = unpack(originals["cart"])
    with pytest.raises(CoppiceError, match=r"saved by a newer Coppice, in format 99.*update"):
        load_project(pack(tmp_path / "new.coppice", {**manifest, "version": 99}, entries))


def test_fields_and_settings_that_a_later_release_adds_are_skipped(originals, tmp_path):
    manifest, entries = unpack(originals["cart"])
    manifest["later"] = manifest["models"][0]["settings"]["later"] = 1
    assert_same(load_project(originals["cart"]), load_project(pack(tmp_path / "new.coppice", manifest, entries)))


@pytest.mark.parametrize(
    ("content", "reason"), [(b"", "is empty"), (b"a,b\n1,2\n", "is not a Coppice project"), (b"PK\3\4", "is cut short")]
)
def test_what_is_no_project_says_so(tmp_path, content, reason):
    (tmp_path / "other.coppice").write_bytes(content)
    with pytest.raises(CoppiceError, match=reason):
        load_project(tmp_path / "other.coppice")


def test_another_zip_is_no_project(tmp_path):
    with ZipFile(tmp_path / "book.coppice", "w") as other:
        other.writestr("sheet.xml", "<a/>")
    with pytest.raises(CoppiceError, match="is not a Coppice project"):
        load_project(tmp_path / "book.coppice")


def test_a_file_that_unpacks_past_the_limit_is_refused_unread(originals, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(CoppiceError, match="holds at most"):
        load_project(originals["cart"], Progress(lambda fraction, stage: pytest.fail("it was read")))


def test_a_padded_manifest_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    with ZipFile(path := tmp_path / "padded.coppice", "w", ZIP_DEFLATED) as padded:
        padded.writestr(
            archive.MANIFEST, b'{"format":"coppice-project","version":1,"x":[' + b"[]," * 4_000_000 + b"0]}"
        )
    monkeypatch.setattr(ZipFile, "open", lambda *_: pytest.fail("it was unpacked"))
    with pytest.raises(CoppiceError, match="far too long"):
        load_project(path)


def test_a_manifest_that_is_long_and_dull_in_earnest_is_read_back(tmp_path):
    save_project(project_of(grown(), view={"dull": "x" * 9_000_000}), tmp_path / "dull.coppice")
    assert len(load_project(tmp_path / "dull.coppice").view["dull"]) == 9_000_000
