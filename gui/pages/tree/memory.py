"""How the tree was being looked at, as a project keeps it."""

from typing import Any

from engine.drawing.tree.folding import connected
from engine.drawing.tree.layout import Direction
from engine.model.node_rates import PREDICTED
from engine.model.tree import Tree
from engine.project.run import Run
from gui.canvas.explorer import Explorer

KEY = "tree"
_MOST_NODES = 2000


def state_of(explorer: Explorer, run: Run) -> dict[str, Any]:
    keeps_nodes = explorer.by_hand and explorer.tree is run.model and len(explorer.shown) <= _MOST_NODES
    return {
        "run": run.id,
        "direction": explorer.direction.value,
        "rate_of": explorer.rate_of,
        "shown": sorted(explorer.shown) if keeps_nodes else None,
    }


def restore(explorer: Explorer, state: object, run: Run, tree: Tree, selected: int) -> None:
    """The tree may have changed since `state` was noted, so only what suits it is taken."""
    shown = None
    if isinstance(state, dict) and state.get("run") == run.id:
        explorer.direction = Direction.RIGHT if state.get("direction") == Direction.RIGHT else Direction.DOWN
        explorer.rate_of = next(
            (at for at in range(PREDICTED, len(tree.schema.classes)) if at == state.get("rate_of")), None
        )
        if isinstance(nodes := state.get("shown"), list):
            shown = connected(tree, [node for node in nodes if isinstance(node, int)])
    explorer.open(tree, selected, shown)
