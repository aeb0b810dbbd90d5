"""The columns of the user's table, and names for those that an export adds beside them."""

from collections.abc import Iterable

from engine.data.schema import Schema


class Names:
    """Hands out names that differ from all before them, even where letter case is ignored."""

    def __init__(self, taken: Iterable[object] = ()) -> None:
        self._taken = {str(name).casefold() for name in taken}

    def new(self, wanted: str) -> str:
        name, copy = wanted, 1
        while name.casefold() in self._taken:
            copy += 1
            name = f"{wanted} {copy}"
        self._taken.add(name.casefold())
        return name


def probability_titles(schema: Schema) -> list[str]:
    return [f"probability {label}" for label in schema.target.keys]
