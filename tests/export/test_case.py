import numpy as np
import pandas as pd
import pytest

import engine
from engine.predict.case import asked_columns, predict_case, row_as_typed
from engine.reading.files import read_pasted
from engine.reading.table import Table
from tests.export import cases
from tests.tables import sample


def tennis(method):
    frame = sample("play-tennis")
    return engine.train(frame, frame.columns[-1], method, ignore=["Day"])._predictor


def outcome_of(tree, **texts):
    return predict_case(tree, tree, texts, None)


def test_a_case_is_read_as_a_file_would_be_and_its_path_is_told():
    tree = tennis("id3")
    outcome = outcome_of(tree, Outlook="sunny ", Humidity="HIGH")
    assert (outcome.prediction, outcome.chances) == ("No", ((0, 1), (1, 0)))
    assert outcome.trace.steps == ("Outlook is Sunny", "Humidity is High", "It ends in leaf 4, with 3 training rows.")
    assert list(outcome.trace.nodes) == tree.lineage(tree.leaves[3])


def test_a_missing_value_shares_the_case_in_c45():
    """Of the five sunny days, three were humid."""
    outcome = outcome_of(tennis("c45"), Outlook="Sunny")
    assert outcome.trace.steps[-1] == "Humidity is missing, so it is shared: 60% to leaf 4 and 40% to leaf 5."
    assert outcome.chances[0] == (0, pytest.approx(0.6))
    assert len(outcome.trace.nodes) == 4


def test_an_unseen_value_stays_in_c45():
    outcome = outcome_of(tennis("c45"), Outlook="Snow", Humidity="High", Wind="Strong")
    assert outcome.trace.nodes == (0,)
    assert "never saw, so it gets the prediction for the 14 rows here" in outcome.trace.steps[0]


def test_a_surrogate_is_named_and_a_word_for_a_number_is_pointed_out():
    frame = pd.DataFrame({"x": np.arange(40) * 2, "z": [0] * 19 + [10] * 21, "y": ["a"] * 20 + ["b"] * 20})
    tree = engine.train(frame, "y", missing="surrogate")._predictor
    assert [[column.name for column in own] for own in asked_columns(tree)] == [["x"], ["z"]]
    outcome = outcome_of(tree, x="lots", z="10")
    assert outcome.trace.steps[0] == "x is missing; “z is 6 or more” stands in for “x is 40 or more”"
    assert outcome.prediction == "b"
    assert '"lots"' in outcome.remarks[0]


@pytest.mark.parametrize("name", ["cart", "c45", "chaid", "one leaf"])
def test_a_row_copied_from_the_table_gets_the_models_prediction(name):
    tree, frame = cases.tree_of(name), cases.training_table().iloc[:12]
    needed, stand_ins = asked_columns(tree)
    typed = [row_as_typed(Table(frame), row, needed + stand_ins) for row in range(len(frame))]
    assert [predict_case(tree, tree, it, None).prediction for it in typed] == cases.trained(name).predict(
        frame
    ).tolist()


def test_a_row_copied_from_a_table_with_decimal_commas_keeps_its_value():
    table = read_pasted("x\ty\n" + "1,234\tlow\n1,5\tlow\n7,25\thigh\n8,5\thigh\n" * 5)
    tree = engine.train(table.frame, "y")._predictor
    typed = row_as_typed(table, 0, asked_columns(tree)[0], decimal_comma=True)
    assert typed == {"x": "1.2340"}
    assert predict_case(tree, tree, typed, table).prediction == "low"
