from tests.tables import sample


def test_the_tab_refuses_another_unit_until_it_is_accepted_and_names_a_shift(driver, tmp_path):
    driver.open("penguins")
    driver.grow(max_depth=1)
    birds, view = sample("penguins"), driver.page("Predict").file

    def score(factor):
        birds.assign(flipper_length_mm=birds["flipper_length_mm"] * factor).to_csv(tmp_path / "new.csv", index=False)
        driver.choose_file(tmp_path / "new.csv")
        driver.command("score-file")

    score(0.001)
    assert "another unit" in view.placeholder.text() and not view.save.isEnabled()
    driver.click(view.anyway)
    assert "another unit" in view.remarks.text() and view.save.isEnabled() and not view.anyway.isVisible()
    score(0.001)
    assert view.scored is None
    score(1.1)
    assert "flipper_length_mm" in view.remarks.text() and view.save.isEnabled()
