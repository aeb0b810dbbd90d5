"""The part of a report that says what the model learned from."""

from engine.base.wording import count, listing
from engine.data.schema import sources_of
from engine.export.needs import DataSummary
from engine.export.report.markup import Html, bullets, joined, table, tag
from engine.model.ensemble import Predictor

_MOST_COLUMNS = 300


def data_part(model: Predictor, data: DataSummary | None) -> Html:
    if data is None:
        needed = sorted(it.name for it in sources_of(model.schema.columns[at] for at in model.needed_columns))
        reads = f" The model splits on {listing(needed, most=_MOST_COLUMNS)}." if needed else ""
        return tag("p", f"The table that this model was grown on is not in its project.{reads}")
    return joined(
        [
            tag("p", tag("b", data.name), f": {data.size}"),
            bullets(data.notes),
            table(["Column", "Kind", "Use", "Values"], data.columns),
            tag("p", f"And {count(data.n_unlisted, 'more column')}." * bool(data.n_unlisted), look="muted"),
        ]
    )
