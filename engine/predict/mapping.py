"""Which of a new file's columns stand for those of a model that it calls otherwise."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence

from engine.base.errors import CoppiceError
from engine.data.encoding import Header
from engine.data.schema import Column, sources_of
from engine.model.ensemble import Predictor
from engine.prepare.carrying import LostColumn
from engine.reading.matching import names_in


class OtherNames(CoppiceError):
    """A file lacks columns that it may have under other names."""

    def __init__(self, message: str, source: str, lost: list[LostColumn]) -> None:
        super().__init__(message)
        self.source, self.lost = source, lost


def unmatched(
    model: Predictor, present: Sequence[str], earlier: Mapping[str, object], with_target: bool = False
) -> list[LostColumn]:
    """The columns that the model reads and the file lacks."""
    schema = model.schema
    needed = {it.name for it in sources_of(schema.columns[at] for at in model.needed_columns)}
    read = [*[schema.target] * with_target, *(schema.columns[at] for at in sorted(model.used_columns))]
    return lacking(sources_of(read), needed, names_in(schema), present, earlier)


def lacking(
    wanted: Iterable[Column],
    needed: Collection[str],
    own_names: Sequence[str],
    present: Sequence[str],
    earlier: Mapping[str, object],
) -> list[LostColumn]:
    """The `wanted` columns that are not `present`. A guess is the `earlier` answer, or a name that is alike."""
    header, known = Header(present), Header(own_names)
    strangers = [name for name in present if known.find(name) is None]
    candidates = (*strangers, *(name for name in present if known.find(name) is not None))
    free, lost = {_letters(name): name for name in strangers}, []
    for column in wanted:
        if header.find(column.name) is None:
            spellings = filter(None, map(_letters, (column.name, column.label)))
            alike = (free.pop(it) for own in spellings for it in difflib.get_close_matches(own, free, 1, 0.75))
            guess = str(earlier[column.name]) if earlier.get(column.name) in present else next(alike, None)
            use = column.label or str(column.kind)
            lost.append(LostColumn(column.name, use, candidates, guess, column.name in needed))
    return sorted(lost, key=lambda it: not it.is_needed)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
