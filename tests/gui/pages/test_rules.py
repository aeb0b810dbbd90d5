import pandas as pd

from engine.drawing.colours import LIGHT
from engine.drawing.tree.colouring import Colouring
from engine.model.rules import leaf_rules
from gui.pages.rules.fields import rule_fields
from tests.learning import grown


def test_lift_goes_by_the_weights_as_in_the_exports():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "w": [3.0, 3.0, 1.0, 1.0], "y": list("aabb")})
    tree = grown(frame, weight="w", pruning="none", min_leaf=1, min_split=2)
    lift = next(field for field in rule_fields(Colouring(tree, LIGHT), None, None) if field.title == "Lift")
    assert [lift.text(leaf) for leaf in tree.leaves] == ["1.33", "4.00"]
    assert [round(rule.lift, 2) for rule in leaf_rules(tree)] == [1.33, 4]
