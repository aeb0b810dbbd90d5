"""A tree with its pruning sequence, or an ensemble with its combiner."""

from collections.abc import Sequence

import numpy as np

from engine.base.views import Floats
from engine.data.schema import Kind, Schema
from engine.learn import methods
from engine.model.combine import check_quorum, rules_for
from engine.model.ensemble import Ensemble, Predictor
from engine.model.ensemble_combiner import Combiner
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree
from engine.project.storage.archive import Json, Record, Writer, require
from engine.project.storage.trees import SchemaWriter, read_costs, read_focus, read_trees, write_trees


def write_model(writer: Writer, schemas: SchemaWriter, model: Predictor) -> Json:
    if isinstance(model, Tree):
        return {"tree": write_trees(writer, schemas, [model])}
    combiner = model.combiner and {
        "kind": model.combiner.kind,
        "weights": writer.optional(model.combiner.weights, "float64"),
        "start": writer.optional(model.combiner.start, "float64"),
        "tree": model.combiner.tree and write_trees(writer, schemas, [model.combiner.tree]),
    }
    return {
        "ensemble": {
            "schema": schemas.number(model.schema),
            "method": model.method,
            "rule": model.rule,
            "quorum": model.quorum,
            "costs": writer.optional(model.costs, "float64"),
            "focus": model.focus,
            "member_methods": model.member_methods,
            "members": write_trees(writer, schemas, model.members),
            "combiner": combiner,
        }
    }


def read_model(run: Record, schemas: Sequence[Schema]) -> Predictor:
    if run.has("tree"):
        return _read_one_tree(run.record("tree"), schemas)
    record = run.record("ensemble")
    schema = schemas[record.index("schema", len(schemas))]
    members = tuple(read_trees(record.record("members"), schemas))
    combiner = (
        _read_combiner(record.record("combiner"), schemas, schema, len(members)) if record.has("combiner") else None
    )
    gives_scores = combiner is not None and combiner.kind == "steps"
    for member in members:
        answers_fit = not member.schema.classifies if gives_scores else member.schema.target == schema.target
        require(member.schema.columns is schema.columns and answers_fit, "a member belongs to another ensemble")
    ensemble = Ensemble(
        schema=schema,
        members=members,
        method=record.choice("method", list(methods.titles(is_ensemble=True))),
        rule=record.choice("rule", list(rules_for(schema.classifies or combiner is not None))),
        quorum=record.optional("quorum", int),
        combiner=combiner,
        costs=read_costs(record, len(schema.classes)),
        focus=read_focus(record, schema),
        member_methods=record.several("member_methods", str),
    )
    require(len(ensemble.member_methods) in (0, len(members)), "an ensemble's members and their methods differ")
    if ensemble.rule == "majority" and combiner is None:
        check_quorum(ensemble.quorum, len(members))
    return ensemble


def _read_one_tree(record: Record, schemas: Sequence[Schema]) -> Tree:
    trees = read_trees(record, schemas)
    require(len(trees) == 1, "several trees stand where one should")
    return trees[0]


def _read_combiner(record: Record, schemas: Sequence[Schema], schema: Schema, n_members: int) -> Combiner:
    kind = record.choice("kind", ["vote" if schema.classifies else "median", "steps", "linear", "tree"])
    if kind == "tree":
        tree = _read_one_tree(record.record("tree"), schemas)
        reads_members = [column.kind for column in tree.schema.columns] == [Kind.NUMBER] * (
            n_members * schema.n_outputs
        )
        require(reads_members and tree.schema.target == schema.target, "the stacker does not fit its members")
        return Combiner(kind, tree=tree)
    if kind == "steps":
        start = record.finite("start", None)
        has_scores = len(start) == schema.n_outputs or (len(start), schema.n_outputs) == (1, 2)
        require(has_scores and n_members % len(start) == 0, "the boosted scores do not fit the classes")
        return Combiner(kind, start=start)
    if kind == "linear":
        return Combiner(kind, record.finite("weights", n_members), record.finite("start", schema.n_outputs))
    return Combiner(kind, record.finite("weights", n_members, low=0))


def write_sizes(writer: Writer, schemas: SchemaWriter, sizes: PruningPath) -> Json:
    if sizes.trees:
        return {"trees": write_trees(writer, schemas, list(sizes.trees))}
    return {
        "largest": write_trees(writer, schemas, [sizes.largest]),
        "first_step": writer.array(sizes.first_step, "int32"),
        "n_leaves": writer.array(sizes.n_leaves, "int32"),
        "chosen": int(sizes.chosen),
        "score": writer.optional(sizes.score, "float64"),
        "loss": writer.optional(sizes.loss, "float64"),
        "loss_error": writer.optional(sizes.loss_error, "float64"),
    }


def read_sizes(record: Record, schemas: Sequence[Schema], model: Predictor) -> PruningPath:
    if record.has("trees"):
        trees = read_trees(record.record("trees"), schemas)
        belong = isinstance(model, Tree) and all(tree.schema is model.schema for tree in trees)
        require(belong and len(trees) > 0, "the sizes belong to another tree")
        return PruningPath.of_trees(trees, np.array([tree.n_leaves for tree in trees], np.int32))
    largest = _read_one_tree(record.record("largest"), schemas)
    require(isinstance(model, Tree) and largest.schema is model.schema, "the sizes belong to another tree")
    n_leaves = record.indices("n_leaves", "int32", None, largest.n_leaves + 1)
    first_step = record.indices("first_step", "int32", largest.n_nodes, np.inf)
    is_nested = (first_step[1:] >= first_step[largest.parent[1:]]).all()
    require(is_nested and (first_step[largest.is_leaf] >= len(n_leaves)).all(), "the sizes are out of order")

    def per_step(key: str) -> Floats | None:
        return record.array(key, "float64", len(n_leaves)) if record.has(key) else None

    require(record.has("loss") == record.has("loss_error"), "the sizes' losses are incomplete")
    return PruningPath(
        largest=largest,
        first_step=first_step,
        n_leaves=n_leaves,
        chosen=record.index("chosen", len(n_leaves)),
        score=per_step("score"),
        loss=per_step("loss"),
        loss_error=per_step("loss_error"),
    )
