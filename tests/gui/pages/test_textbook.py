"""A textbook's table is followed by hand, and an ensemble's member is never passed off as the model."""

import pytest

from engine.project.exporting import export_run
from resources import SAMPLES
from tests.export.test_pictures import svg_texts
from tests.gui.pages.tree_driver import click_card


def card_texts(page):
    cards = page.view.scene.layout.cards
    return [[" ".join(words.text for words in line) for line in card.heading + card.figures] for card in cards]


@pytest.fixture
def tennis(driver):
    driver.workspace.projects.open_sample(SAMPLES["play-tennis"])
    driver.settle()
    return driver.page("Tree")


def test_play_tennis_opens_as_the_textbook_draws_it(driver, tennis):
    assert not tennis.explorer.shows_slide and tennis.view.scene.colouring.by_class
    cards = {lines[0]: (lines[1].split()[0], *lines[-2:]) for lines in card_texts(tennis)}
    assert cards["Outlook Overcast"] == ("Yes", "No 0", "Yes 4")
    assert cards["Outlook Sunny"] == ("No", "No 3", "Yes 2")
    assert cards["Wind Strong"] == ("No", "No 2", "Yes 0")
    assert "Information gain 0.2467. Entropy is 0.9403 here, and 0.6935 in the branches." in tennis.panel.reason.text()
    assert tennis.panel.chart.figure.axes[0].get_xlabel() == "Rows"
    click_card(driver, tennis, "Outlook is Sunny")
    assert "Entropy is 0.9710 here, and 0.0000 in the branches." in tennis.panel.reason.text()


@pytest.mark.parametrize(
    ("criterion", "worked"), [("gini", "Gini is 0.4592 here, and 0.3429 in the branches."), ("gain_ratio", "0.1564.")]
)
def test_only_a_gain_that_is_a_difference_is_worked_out(driver, tennis, criterion, worked):
    driver.grow("id3", criterion=criterion)
    assert tennis.panel.reason.text().endswith(worked)


def test_a_choice_of_card_leaves_the_layout_to_the_size_of_the_table(driver, tennis):
    tennis.look_menu.choose("card", "rate")
    assert driver.session.document.view["picture"] == {"card": "rate"}
    driver.command("as-cards")
    assert tennis.explorer.shows_slide


def test_a_members_picture_says_what_it_is(driver, tmp_path):
    driver.open("penguins")
    driver.grow(ensemble="forest", n_trees=5)
    driver.session.set_rule("plurality", None)
    driver.settle()
    page = driver.page("Tree")
    page.headline.member.setValue(3)
    driver.settle()
    assert page.headline.verdict.text().startswith("All the trees together: ")
    assert not page.panel.split_button.isVisible()
    export_run(driver.session.document, tmp_path / "member.svg", member=2)
    words = " ".join(text for text, _ in svg_texts((tmp_path / "member.svg").read_text(encoding="utf-8")))
    assert "Tree 3 of an ensemble of 5 that predicts species" in words and "a random draw of the rows" in words
    assert "this score" not in words
