"""What a picture of the project's current tree says: the user's own words, and what a reader must know."""

from dataclasses import replace
from typing import Any

from engine.base.specs import specs_of
from engine.base.wording import count
from engine.data.sample import sample_for
from engine.drawing.options import TreeOptions
from engine.model.node_rates import is_tiny
from engine.model.recounting import counted_on
from engine.model.tree import Tree
from engine.prepare.roles import Role, Topic
from engine.prepare.units import guess_unit
from engine.project import scoring, segmenting
from engine.project.document import Document
from engine.project.run import Run

LOOK = "picture"
"""The key, in the project's view, of the choices that the screen and the exports share."""
_LOOK_SPECS = [specs_of(TreeOptions)[name] for name in ("layout", "card", "all_rows")]
_TINY_LOOK = {"layout": "cards", "card": "classes"}


def look_of(document: Document) -> dict[str, Any]:
    """A view may hold anything, so only what is valid is taken."""
    look, kept, run = {spec.name: spec.default for spec in _LOOK_SPECS}, _chosen_look(document), document.run
    if run and isinstance(run.model, Tree) and is_tiny(run.model):
        look |= _TINY_LOOK
    return {
        spec.name: next((it for it in spec.options or (True, False) if it == kept.get(spec.name)), look[spec.name])
        for spec in _LOOK_SPECS
    }


def look_with(document: Document, name: str, value: object) -> dict[str, Any]:
    """What to keep under `LOOK`: only the user's own choices, so that the rest still follow the tree."""
    return {**_chosen_look(document), name: value}


def _chosen_look(document: Document) -> dict[str, Any]:
    kept = document.view.get(LOOK)
    return kept if isinstance(kept, dict) else {}


def with_layout(document: Document, layout: str | None) -> Document:
    """None keeps the one that the project was last looked at in."""
    if layout is None:
        return document
    look = look_with(document, "layout", specs_of(TreeOptions)["layout"].check(layout))
    return replace(document, view={**document.view, LOOK: look})


def can_count_all(run: Run) -> bool:
    return isinstance(run.model, Tree) and run.data is not None and run.held_out is not None


def drawn_tree(run: Run, tree: Tree, options: TreeOptions) -> Tree:
    """`tree` itself, or with the figures of all the rows if those were asked for."""
    if not (options.all_rows and can_count_all(run)):
        return tree
    data = run.required_data
    return run.cache.latest("all rows", tree, lambda: counted_on(tree, data, sample_for(data)))


def picture_options(document: Document, options: TreeOptions | None = None) -> TreeOptions:
    """`options`, or the usual ones, with all that the project knows."""
    run = document.run
    assert run is not None
    own = {field: document.wording.get(key) for field, key in _keys(run).items()}
    worded = replace(
        options or TreeOptions(),
        **look_of(document),
        colours=document.colours,
        title=own["title"],
        subtitle=own["subtitle"],
        unit=own["unit"] or _guessed_unit(document, run),
        cases=own["cases"] or "",
    )
    return with_facts(worded, run)


def with_facts(options: TreeOptions, run: Run) -> TreeOptions:
    """With the run's test, and the sentences that its picture must carry."""
    all_rows, ensemble = options.all_rows and can_count_all(run), None if isinstance(run.model, Tree) else run.model
    return replace(
        options,
        all_rows=all_rows,
        caveats=_caveats(run, all_rows),
        warnings=scoring.warnings(replace(run, validation=None) if ensemble else run),  # a member has no score
        validation=None if ensemble else run.validation,
        ensemble=ensemble,
    )


def with_wording(document: Document, options: TreeOptions) -> Document:
    """Keeps the words in `options` that differ from the usual ones. The same document if nothing changes."""
    run = document.run
    assert run is not None
    own = {"cases": options.cases.strip() or None}
    if options.part != "subtree":
        own |= {"title": options.title, "subtitle": options.subtitle}
    own["unit"] = None if options.unit.strip() in ("", _guessed_unit(document, run)) else options.unit.strip()
    wording = {**document.wording, **{_keys(run)[field]: text for field, text in own.items()}}
    kept = {key: text for key, text in wording.items() if text is not None}
    return document if kept == document.wording else replace(document, wording=kept)


def _caveats(run: Run, all_rows: bool) -> tuple[str, ...]:
    """Which rows the figures are of, and how they count, a sentence each."""
    said = segmenting.rows_used(run)
    if run.validation and run.validation.method == "holdout":
        held_out = count(run.validation.n_rows, "row")
        said.append(f"The figures {'include' if all_rows else 'leave out'} the {held_out} held out for testing.")
    return (*said, *run.origin)


def _keys(run: Run) -> dict[str, str]:
    """A title states one model's figures, and the cases are one class of one target. A row is the same throughout."""
    schema, focus = run.model.schema, run.model.focus
    cases = f"cases/{schema.target.name}/{'' if focus is None else schema.target.keys[focus]}"
    return {"title": f"title/{run.id}", "subtitle": f"subtitle/{run.id}", "unit": "unit", "cases": cases}


def _guessed_unit(document: Document, run: Run) -> str:
    schema = run.model.schema
    columns = [column.name for column in (run.plan.columns if run.plan else schema.columns)]
    left_out = run.plan.names(Role.IGNORED) if run.plan else ()
    found = (it.column for it in run.plan.suggestions if it.topic is Topic.GROUP) if run.plan else iter(())
    # Rows repeat even if they are not kept together.
    group = (run.plan.group if run.plan else None) or next(found, None)
    return guess_unit(document.table.name if document.table else "", columns, left_out, schema.target.name, group)
