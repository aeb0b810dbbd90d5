"""Setting several Qt properties at once. PySide's constructors take them too, but its type stubs refuse most."""

from typing import TypeVar

from PySide6.QtCore import QObject

Thing = TypeVar("Thing", bound=QObject)


def having(thing: Thing, **properties: object) -> Thing:
    for name, value in properties.items():
        getattr(thing, f"set{name[0].upper()}{name[1:]}")(value)
    return thing
