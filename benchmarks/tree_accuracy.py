"""Each tree method's five-fold score on the reference tables, with its defaults, beside rpart's and J48's.

python -m benchmarks.tree_accuracy
"""

import numpy as np
import pandas as pd

import engine
from benchmarks.folds import Reference, pooled_score, reference_tables

METHODS = ("cart", "c45", "chaid", "id3")
PEERS = ("rpart", "j48", "sklearn_tree")


def score_and_leaves(table: Reference, method: str) -> tuple[float, float]:
    leaves = []

    def predict(train: pd.DataFrame, test: pd.DataFrame) -> pd.Series:
        model = engine.train(train, table.target, method)
        leaves.append(model.n_leaves)
        return model.predict(test)

    return pooled_score(table, predict), float(np.mean(leaves))


def main() -> None:
    accuracy, rmse = {}, {}
    for table in reference_tables():
        row = {peer: table.peers.get(peer, np.nan) for peer in PEERS}
        for method in METHODS if table.classifies else ("cart", "chaid"):
            row[method], row[f"{method} leaves"] = score_and_leaves(table, method)
        (accuracy if table.classifies else rmse)[table.name] = row
    scores = pd.DataFrame(accuracy).T
    scores.loc["mean, or median leaves"] = {
        name: column.median() if str(name).endswith("leaves") else column.mean() for name, column in scores.items()
    }
    print(f"Accuracy\n{scores.round(4).to_string()}\n\nRMSE\n{pd.DataFrame(rmse).T.round(2).to_string()}")


if __name__ == "__main__":
    main()
