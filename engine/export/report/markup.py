"""Building HTML so that any plain `str` is escaped, and only `Html` is taken for markup."""

import html
from collections.abc import Collection, Iterable, Sequence

from engine.drawing.style import one_line


class Html(str):
    """Markup that is safe as it is."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else html.escape(one_line(part)) for part in parts))


def tag(name: str, *parts: str, look: str = "", **attributes: str) -> Html:
    """`look` is the CSS class. An element with no content is left out, unless it is a cell."""
    content = joined(parts)
    listed = "".join(f' {key}="{html.escape(it)}"' for key, it in {"class": look, **attributes}.items() if it)
    return Html(f"<{name}{listed}>{content}</{name}>" if content or name in ("td", "th", "i") else "")


def bullets(items: Iterable[str], look: str = "") -> Html:
    return tag("ul", *(tag("li", item) for item in items), look=look)


def table(titles: Sequence[str], rows: Iterable[Sequence[str]], figures: Collection[int] = ()) -> Html:
    """The columns at the places in `figures` are set to the right."""

    def line(name: str, cells: Sequence[str]) -> Html:
        return tag("tr", *(tag(name, cell, look="figure" * (at in figures)) for at, cell in enumerate(cells)))

    body = tag("tbody", *(Html(line("td", cells) + "\n") for cells in rows))
    return tag("table", tag("thead", line("th", titles)), body)


def facts(pairs: Iterable[tuple[str, str]], look: str) -> Html:
    return tag("dl", *(tag("div", tag("dt", title), tag("dd", value)) for title, value in pairs), look=look)
