"""Refresh: a tree's splits, notes and names, counted again on other rows, as a new run."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.base.wording import count, listing, quoted
from engine.data.dataset import Dataset
from engine.data.encoding import Header
from engine.data.sample import class_totals, hold_out, sample_for
from engine.data.schema import Column, Kind, Schema, sources_of
from engine.edit.translating import Translation
from engine.evaluate.overlap import twins_in
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.counting import Address, counted_tree, splits_of
from engine.learn.settings import Settings
from engine.model.census import with_census
from engine.model.focus import focus_named
from engine.model.questions import Split
from engine.model.rules import RuleWriter
from engine.model.tree import Stop, Tree
from engine.prepare.advising import aimed
from engine.prepare.carrying import Names
from engine.prepare.plan import Plan
from engine.prepare.roles import Role
from engine.project import growing, parting, revising, scoring
from engine.project.run import Refreshed, Run
from engine.reading.matching import codes_in
from engine.reading.receipt import examples
from engine.reading.table import Table

_MARK = " (refreshed)"
_MOST_NAMED = 3


def split_columns(run: Run | None) -> set[str]:
    """The columns that a table must hold for the run to be refreshed on it."""
    if run is None or not isinstance(run.model, Tree):
        return set()
    return {it.name for it in sources_of(run.model.schema.columns[at] for at in run.model.needed_columns)}


def holds_own_work(run: Run) -> bool:
    """Whether growing afresh would leave behind something that the user made or chose to keep."""
    tree = run.model
    return isinstance(tree, Tree) and bool(run.edited or run.refreshed or run.is_resized or tree.notes or tree.names)


def refresh_run(run: Run, table: Table, plan: Plan, progress: Progress, names: Names | None = None) -> Run:
    """On the rows that `plan` keeps. `names` has the table's name for each column that it calls otherwise."""
    old = run.model
    if not isinstance(old, Tree):
        raise CoppiceError("Only a single tree can be refreshed. Grow an ensemble afresh.")
    names = _with_date_parts(old.schema, names or {})
    plan = _plan_for(old, table, plan, names, progress.part(0, 0.1))
    settings = replace(run.settings, task="classification" if old.schema.classifies else "regression")
    data, table_rows = growing.encode(table, plan, settings, progress.part(0.1, 0.4))
    translation = _translation(old, data.schema, names)
    if (schema := _with_absent_levels(old, data.schema, translation)) != data.schema:
        data, table_rows = growing.encode(table, plan, settings, progress.part(0.4, 0.7), schema)
        translation = _translation(old, data.schema, names)
    classes = _classes(old.schema.target, data.schema.target)
    settings = _for_classes(run.settings, old, classes)
    splits = {address: translation.split(split) for address, split in splits_of(old).items()}
    rows = np.arange(data.n_rows)
    tree, remarks = _recounted(old, splits, data, settings, rows, progress.part(0.7, 0.9))
    chosen = {
        name: getattr(settings, name) if name in ("costs", "focus") else it for name, it in run.recipe.chosen.items()
    }
    testing = ValidationPlan(folds=run.recipe.validation.folds, holdout_share=run.recipe.validation.holdout_share)
    seen_rows, repeats_tested = _seen_rows(run, data, translation)
    if len(seen_rows):
        rows_seen = f"{len(seen_rows):,} of the {count(data.n_rows, 'row')}"
        remarks.append(f"The earlier tree learned from {rows_seen}. They are counted, but can't test its splits.")
    refreshed = Run(
        title=run.title.partition(_MARK)[0] + _MARK,
        recipe=replace(run.recipe, chosen=chosen, validation=testing),
        settings=settings,
        model=tree,
        remarks=(*remarks, *_about_new_levels(old, data, translation), *growing.about_rows(table, plan, data)),
        refreshed=Refreshed(run.is_by_hand, may_repeat=run.data is None),
        picked=run.picks if repeats_tested else (),
        plan=plan,
        data=data,
        table_rows=table_rows,
        train_rows=rows,
        seen_rows=seen_rows if len(seen_rows) else None,
        kept_profiles=parting.input_profiles(table, plan, data, table_rows),
        cache=table.cache,
    )
    if run.threshold is not None and len(classes) == len(data.schema.classes) == 2:
        is_turned = classes[old.schema.target.keys[1]] != data.schema.target.keys[1]
        refreshed = revising.with_threshold(refreshed, 1 - run.threshold if is_turned else run.threshold)
    return growing.with_sizes(refreshed)


def with_holdout(run: Run, progress: Progress) -> Run:
    """A refreshed tree keeps its splits, and is counted again without some of the rows that are new to them."""
    data, tree, rows = run.required_data, run.model, np.arange(run.required_data.n_rows)
    assert isinstance(tree, Tree)
    new = rows if run.seen_rows is None else np.setdiff1d(rows, run.seen_rows)
    if len(new) < min(scoring.FEWEST_NEW_ROWS, max(data.n_rows, 2)):
        raise CoppiceError("Too few rows are new to this tree's splits to hold any out. Keep all the rows.")
    held_out = new[hold_out(data, new, run.recipe.validation.holdout_share, run.settings.seed)]
    is_apart = np.isin(rows, held_out) if data.groups is None else np.isin(data.groups, data.groups[held_out])
    if is_apart.all():
        raise CoppiceError("The rows are of too few groups to hold any out. Keep all the rows.")
    counted, remarks = _recounted(tree, splits_of(tree), data, run.settings, rows[~is_apart], progress.part(0, 0.5))
    recipe = replace(run.recipe, validation=replace(run.recipe.validation, validation="holdout"))
    model, picked = replace(counted, costs=tree.costs), (*["size"] * run.is_resized, *run.picked)
    parted = replace(run, train_rows=rows[~is_apart], held_out=held_out, remarks=(*remarks, *run.remarks))
    changed = replace(parted, recipe=recipe, model=model, sizes=None, picked=picked, validation=None)
    return scoring.score_run(growing.with_sizes(changed), progress.part(0.5, 1))


def _with_date_parts(schema: Schema, names: Names) -> Names:
    parts = ((it.name, it.inputs[0].name) for it in schema.columns if it.is_date_part)
    return {**{name: names[date] + name.removeprefix(date) for name, date in parts if date in names}, **names}


def _plan_for(tree: Tree, table: Table, plan: Plan, names: Names, progress: Progress) -> Plan:
    """With the tree's target, and its columns as predictors whatever has been chosen or suggested since."""
    needed = [tree.schema.columns[at] for at in sorted(tree.needed_columns)]
    dates = [it.inputs[0] for it in needed if it.is_date_part]
    own = [tree.schema.target, *(it for it in needed if not it.is_date_part), *dates]
    if absent := dict.fromkeys(quoted(it.name) for it in own if not plan.has(names.get(it.name, it.name))):
        raise CoppiceError(
            f"The tree can't be refreshed: it needs {listing(list(absent), most=8)}, which is not in {table.name}."
        )
    target, *columns = (plan.spelled(names.get(it.name, it.name)) for it in own)
    plan = aimed(table, plan.with_target(target), progress)
    for was, name in zip(own[1:], columns, strict=True):
        if plan.column(name).role not in (Role.PREDICTOR, Role.IGNORED):
            raise CoppiceError(
                f"The tree can't be refreshed: it splits on {quoted(name)}, which is now the {plan.column(name).role}."
            )
        if _are_alike(was.kind, plan.column(name).kind):
            continue
        if not was.has_levels:
            held = "dates" if was.kind is Kind.DATE else "numbers"
            raise CoppiceError(
                f"The tree can't be refreshed: it splits on {quoted(name)}, which no longer holds {held}."
            )
        plan = plan.with_kind([name], Kind.CATEGORY)
    return plan.with_role(columns, Role.PREDICTOR).with_date_parts(columns[len(columns) - len(dates) :], True)


def _are_alike(kind: Kind, other: Kind) -> bool:
    return kind is other or {kind, other} == {Kind.CATEGORY, Kind.ORDERED}


def _translation(tree: Tree, schema: Schema, names: Names) -> Translation:
    header, places, old_codes = Header(it.name for it in schema.columns), {}, {}
    for at, was in enumerate(tree.schema.columns):
        place = header.find(names.get(was.name, was.name))
        if place is not None and _are_alike(was.kind, schema.columns[place].kind):
            places[at] = place
            if was.has_levels:
                old_codes[at] = _old_codes(was, schema.columns[place])
    return Translation(places, old_codes)


def _old_codes(was: Column, now: Column) -> Floats:
    return codes_in(was, now.keys) if now.keys else np.zeros(0)


def _with_absent_levels(tree: Tree, schema: Schema, translation: Translation) -> Schema:
    """A category that these rows happen to lack keeps its place in the rules, for the rows that come later."""
    columns = list(schema.columns)
    for at in tree.needed_columns & translation.old_codes.keys():
        was, place = tree.schema.columns[at], translation.places[at]
        levels, codes, after = list(columns[place].levels), translation.old_codes[at].tolist(), 0
        if not (absent := set(range(len(was.levels))) - set(codes)):
            continue
        last_with, added = {code: own + 1 for own, code in enumerate(codes)}, []
        for code, level in enumerate(was.levels):
            after = last_with.get(code, after)
            added += [(after - 0.5, level)] * (code in absent and was.keys[code] not in columns[place].keys)
        merged = sorted([*enumerate(levels), *added], key=lambda pair: pair[0])
        columns[place] = replace(columns[place], levels=tuple(level for _, level in merged))
    return replace(schema, columns=tuple(columns))


def _classes(was: Column, now: Column) -> dict[str, str]:
    """Each old class's key among the new ones."""
    return {was.keys[int(code)]: key for key, code in zip(now.keys, _old_codes(was, now), strict=True) if code >= 0}


def _for_classes(settings: Settings, tree: Tree, classes: Mapping[str, str]) -> Settings:
    """The class of interest stays what it was, even if it is no longer the rarer."""
    costs = tuple((classes[a], classes[b], cost) for a, b, cost in settings.costs or () if {a, b} <= classes.keys())
    focus = None if tree.focus is None else classes.get(tree.schema.target.keys[tree.focus])
    return replace(settings, costs=costs or None, focus=focus)


def _recounted(
    old: Tree, splits: Mapping[Address, Split], data: Dataset, settings: Settings, rows: Indices, progress: Progress
) -> tuple[Tree, list[str]]:
    """With the notes and names of `old`, and a remark on the branches that got no row."""
    sample = sample_for(data, rows)
    tree, origins = counted_tree(data, settings, sample, splits, Stop.BY_HAND, progress, lists_all=True)
    was, notes, names, carried = [old.node_at(address) or 0 for address in origins], {}, {}, set[int]()
    for node, origin in enumerate(was):
        # A split that is left with one branch gives its place to that branch, and hands on its words.
        merged = old.lineage(origin)[old.depth[was[tree.parent[node]]] + 1 if node else 0 :]
        carried.update(merged)
        if note := " / ".join(old.notes[it] for it in merged if it in old.notes):
            notes[node] = note
        if name := next(filter(None, map(old.name_of, merged[::-1])), ""):
            names[tree.trail(node)] = name
    focus = focus_named(data.schema, settings.focus, class_totals(data, sample))
    tree = with_census(replace(tree, notes=notes, names=names, focus=focus), data, sample)
    return tree, _about_empty_branches(old, carried)


def _about_empty_branches(old: Tree, carried: set[int]) -> list[str]:
    gone = [node for node in range(old.n_nodes) if node not in carried]
    if not (tops := [node for node in gone if old.parent[node] in carried]):
        return []
    rules = [f"({RuleWriter(old).full_text(node)})" for node in tops[:_MOST_NAMED]]
    rules += [f"{len(tops) - _MOST_NAMED:,} more"] * (len(tops) > _MOST_NAMED)
    words = [quoted(it) for node in gone for it in (old.name_of(node), old.notes.get(node)) if it]
    kept = f" The earlier tree keeps {listing(words, most=_MOST_NAMED)}." if words else ""
    return [f"No row reaches {count(len(tops), 'branch', 'branches')}, now left out: {listing(rules)}.{kept}"]


def _about_new_levels(old: Tree, data: Dataset, translation: Translation) -> list[str]:
    remarks = []
    for at in sorted(old.needed_columns & translation.old_codes.keys()):
        column = data.schema.columns[translation.places[at]]
        if new := [column.labels[code] for code in np.flatnonzero(~(translation.old_codes[at] >= 0))]:
            remarks.append(
                f"{quoted(column.name)} has new categories: {examples(new)}. Each has joined a branch, from which "
                "Split… can move it."
            )
    return remarks


def _seen_rows(run: Run, data: Dataset, translation: Translation) -> tuple[Indices, bool]:
    """The rows that the run learned from, and whether any others are those that it was tested on."""
    if run.data is None or run.train_rows is None or not translation.places:
        return np.zeros(0, np.int64), False
    values = {}
    for at, place in translation.places.items():
        values[at] = data.column(place)
        if (codes := translation.old_codes.get(at)) is not None:
            values[at] = np.append(codes, np.nan)[data.ranks[place]]
    twins = twins_in(run.data, values)
    is_seen = np.isin(twins, run.train_rows)
    return np.flatnonzero(is_seen), bool(((twins >= 0) & ~is_seen).any())
