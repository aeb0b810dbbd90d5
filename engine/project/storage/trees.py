"""Trees. A model's trees are stored end to end, so that thousands of them take a dozen arrays."""

from collections.abc import Sequence

import numpy as np

from engine.base.ragged import starts_of
from engine.base.views import Floats
from engine.data.schema import Kind, Schema
from engine.model.questions import Questions
from engine.model.tree import Trail, Tree
from engine.project.storage.archive import Json, Record, Writer, require
from engine.project.storage.columns import read_column, write_column
from engine.project.storage.tree_checks import check_tree

_PER_NODE = {
    "n_children": "int32",
    "n_questions": "int32",
    "missing": "int32",
    "stop": "int32",
    "missing_rows": "float64",
    "weight": "float64",
    "variance": "float64",
    "gain": "float64",
    "log_p": "float64",
}
_PER_OUTPUT = ("counts", "value")
_CENSUS = ("effective_rows", "indirect_rows")


class SchemaWriter:
    """Lists each schema, and each set of predictors, once: an ensemble's members share theirs."""

    def __init__(self) -> None:
        self._schemas: dict[tuple[int, str], int] = {}
        self._predictors: dict[int, int] = {}
        self._predictor_texts: dict[str, int] = {}
        self.json: Json = {"predictors": [], "schemas": []}

    def number(self, schema: Schema) -> int:
        if id(schema.columns) not in self._predictors:
            # By repr, since equality can't tell the level 1 from True.
            number = self._predictor_texts.setdefault(repr(schema.columns), len(self._predictor_texts))
            self._predictors[id(schema.columns)] = number
            if number == len(self.json["predictors"]):
                self.json["predictors"].append({"columns": [write_column(column) for column in schema.columns]})
        key = self._predictors[id(schema.columns)], repr(schema.target)
        if key not in self._schemas:
            self._schemas[key] = len(self._schemas)
            self.json["schemas"].append({"predictors": key[0], "target": write_column(schema.target)})
        return self._schemas[key]


def read_schemas(project: Record) -> list[Schema]:
    predictors = [tuple(map(read_column, it.records("columns"))) for it in project.records("predictors")]
    schemas = [
        Schema(predictors[it.index("predictors", len(predictors))], read_column(it.record("target")))
        for it in project.records("schemas")
    ]
    for schema in schemas:
        is_usable = schema.target.levels if schema.classifies else schema.target.kind is Kind.NUMBER
        require(schema.columns and is_usable, "a model has no predictors, or nothing to predict")
    return schemas


def read_costs(record: Record, n_classes: int) -> Floats | None:
    return record.finite("costs", n_classes, n_classes, low=0) if record.has("costs") else None


def read_focus(record: Record, schema: Schema) -> int | None:
    return record.index("focus", len(schema.classes)) if record.has("focus") else None


def write_trees(writer: Writer, schemas: SchemaWriter, trees: Sequence[Tree]) -> Json:
    questions = Questions.joined([tree.questions for tree in trees])
    arrays = {
        name: writer.array(np.concatenate([getattr(tree, name).reshape(-1) for tree in trees]), type_name)
        for name, type_name in (_PER_NODE | dict.fromkeys(_PER_OUTPUT, "float64")).items()
    }
    return {
        "trees": [
            {
                "schema": schemas.number(tree.schema),
                "nodes": tree.n_nodes,
                "criterion": tree.criterion,
                "unseen_stays": bool(tree.unseen_stays),
                "costs": writer.optional(tree.costs, "float64"),
                "focus": tree.focus,
                "observed": writer.optional(tree.observed, "float64"),
                **{name: writer.optional(getattr(tree, name), "float64") for name in _CENSUS},
                "names": [{"trail": sum(trail, ()), "text": text} for trail, text in tree.names.items()],
                "notes": [{"node": int(node), "text": text} for node, text in tree.notes.items()],
            }
            for tree in trees
        ],
        **arrays,
        "column": writer.array(questions.columns, "int32"),
        "exact": writer.array(questions.exact, "bool"),
        "n_keys": writer.array(np.diff(questions.starts), "int32"),
        "key": writer.array(questions.keys, "float64"),
        "branch": writer.array(questions.branches, "int32"),
    }


def read_trees(record: Record, all_schemas: Sequence[Schema]) -> list[Tree]:
    """Every tree is checked in full here, since the kernels trust their indices."""
    heads = record.records("trees")
    schemas = [all_schemas[head.index("schema", len(all_schemas))] for head in heads]
    sizes = [head.get("nodes", int) for head in heads]
    require(sizes and min(sizes) > 0, "a tree has no nodes")
    per_node = {name: record.array(name, type_name, sum(sizes)) for name, type_name in _PER_NODE.items()}
    n_cells = sum(size * schema.n_outputs for size, schema in zip(sizes, schemas, strict=True))
    per_output = {name: record.array(name, "float64", n_cells) for name in _PER_OUTPUT}
    questions = _read_questions(record, per_node["n_questions"])

    trees, node, cell, question = [], 0, 0, 0
    for head, schema, size in zip(heads, schemas, sizes, strict=True):
        own = {name: array[node : node + size] for name, array in per_node.items()}
        n_own_cells, n_own_questions = size * schema.n_outputs, int(own["n_questions"].sum())
        own |= {name: array[cell : cell + n_own_cells].reshape(size, -1) for name, array in per_output.items()}
        own |= {name: head.finite(name, size, low=0) for name in _CENSUS if head.has(name)}
        tree = Tree(
            schema=schema,
            questions=questions.take(np.arange(question, question + n_own_questions)),
            criterion=head.get("criterion", str),
            unseen_stays=head.get("unseen_stays", bool),
            costs=read_costs(head, len(schema.classes)),
            focus=read_focus(head, schema),
            observed=head.finite("observed", size, schema.n_outputs) if head.has("observed") else None,
            notes={note.index("node", size): note.get("text", str) for note in head.records("notes")},
            names=dict(map(_read_name, head.records("names"))) if head.has("names") else {},
            **own,
        )
        check_tree(tree)
        trees.append(tree)
        node, cell, question = node + size, cell + n_own_cells, question + n_own_questions
    return trees


def _read_name(record: Record) -> tuple[Trail, str]:
    steps = record.get("trail", list)
    require(len(steps) % 2 == 0 and all(type(step) is int for step in steps), "a segment's name leads nowhere")
    return tuple(zip(steps[::2], steps[1::2], strict=True)), record.get("text", str)


def _read_questions(record: Record, n_questions: np.ndarray) -> Questions:
    require((n_questions >= 0).all(), "a node has fewer than no questions")
    total = int(n_questions.sum(dtype=np.int64))
    n_keys = record.array("n_keys", "int32", total)
    all_keys = int(n_keys.sum(dtype=np.int64))
    require((n_keys > 0).all() and all_keys < 2**31, "a question has no answers, or too many")
    return Questions(
        columns=record.array("column", "int32", total),
        exact=record.array("exact", "bool", total),
        starts=starts_of(n_keys),
        keys=record.array("key", "float64", all_keys),
        branches=record.array("branch", "int32", all_keys),
    )
