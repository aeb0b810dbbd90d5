"""A segment as a condition on the user's own database."""

from engine.export.dialects import Dialect
from engine.export.sql.where import where_clause
from engine.model.cautions import about_the_rows
from engine.model.tree import Tree
from engine.project import disclosure
from engine.project.run import Run


def segment_where(run: Run, tree: Tree, node: int, dialect: Dialect) -> str:
    """`tree` is the run's model or one of its members. The table's filters are named, as in every export."""
    filters = about_the_rows(None, False, disclosure.filters_in_words(run.plan))
    notes = [f"The model's filters are not in this clause. {it}" for it in filters]
    if not isinstance(run.model, Tree):
        notes.append("This is a rule of one member, not of the whole ensemble.")
    return where_clause(tree, node, dialect, notes)
