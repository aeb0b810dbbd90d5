"""Reload source keeps every choice, or asks."""

from dataclasses import replace

import pytest
from PySide6.QtTest import QTest

from engine.evaluate.validation_plan import ValidationPlan
from engine.prepare.filters import RowFilter
from engine.prepare.roles import Role
from engine.reading.files import read_table
from engine.reading.options import ReadOptions
from gui.dialogs.lost_columns import LostColumnsDialog
from gui.kit.messages import Button
from tests.tables import sample

BIRDS = sample("penguins")
N_HEAVY = (BIRDS["body_mass_g"] >= 4000).sum()


@pytest.fixture
def source(driver, tmp_path):
    BIRDS[::2].to_csv(path := tmp_path / "birds.csv", index=False)
    driver.open(path, "species")
    plan = driver.session.plan.with_role(["island"], Role.IGNORED)
    driver.session.set_plan(plan.with_filter("body_mass_g", RowFilter("body_mass_g", low=4000)), "Choose")
    driver.grow(max_depth=1)
    return path


def reload(driver, source, frame):
    frame.to_csv(source, index=False)
    driver.answer(Button.No)  # Grow afresh
    driver.command("reload")
    return next((it for it in driver.window.findChildren(LostColumnsDialog) if it.isVisible()), None)


def assert_kept(driver, target, ignored):
    model = driver.session.run.model
    assert (model.schema.target.name, model.rows[0]) == (target, N_HEAVY)
    assert ignored not in [column.name for column in model.schema.columns]


def test_headers_in_another_letter_case_are_matched(driver, source):
    assert reload(driver, source, BIRDS.rename(columns=str.upper)) is None
    assert_kept(driver, "SPECIES", "ISLAND")


def test_a_column_that_is_now_read_as_another_kind_keeps_its_role_and_its_filter(driver, source):
    masses = [mass if mass >= 4000 else f"light {row % 7}" for row, mass in enumerate(BIRDS["body_mass_g"])]
    assert reload(driver, source, BIRDS.assign(island=BIRDS.index % 3 + 0.5, body_mass_g=masses)) is None
    assert_kept(driver, "species", "island")


def test_renamed_columns_are_asked_about_and_cancel_changes_nothing(driver, source):
    before, renamed = driver.session.document, BIRDS.rename(columns={"species": "kind", "island": "place"})
    dialog = reload(driver, source, renamed)
    assert dialog.names == {"species": "kind", "island": "place"}
    dialog.reject()
    driver.settle()
    assert driver.session.table is before.table and driver.session.run is before.run
    reload(driver, source, renamed).accept()
    driver.settle()
    assert_kept(driver, "kind", "place")


def test_no_other_column_is_explained_and_no_filter_dropped_unasked(driver, source):
    dialog = reload(driver, source, BIRDS.drop(columns=["species", "body_mass_g"]))
    dialog.accept()
    assert dialog.isVisible() and list(dialog.choices) == ["species", "body_mass_g"]
    dialog.choices["species"].setCurrentText("island")
    dialog.accept()
    driver.settle()
    assert driver.session.run.model.schema.target.name == "island" and not driver.session.plan.filters


def test_another_test_file_and_a_depth_that_is_being_typed_are_kept(driver, source):
    BIRDS[1::4].to_csv(test := source.with_name("test.csv"), index=False)
    testing = ValidationPlan(validation="test_file", test_file=str(test))
    driver.session.set_recipe(replace(driver.session.recipe, validation=testing))
    driver.form.field("max_depth").clear()
    QTest.keyClicks(driver.form.field("max_depth"), "3")
    reload(driver, source, BIRDS[2::2])
    run = driver.session.run
    assert (run.settings.max_depth, run.separate.name, len(driver.session.document.runs)) == (3, "test.csv", 2)


def test_an_import_option_follows_its_column_into_another_letter_case(tmp_path):
    BIRDS.rename(columns=str.upper).to_csv(path := tmp_path / "birds.csv", index=False)
    table = read_table(path, options=ReadOptions(as_text=("body_mass_g",)))
    assert table.frame["BODY_MASS_G"].iloc[0] == "3750.0" and not table.doubts
