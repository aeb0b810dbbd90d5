"""The container: a zip of one JSON manifest and the plain arrays that it names. Nothing read from it is trusted."""

from __future__ import annotations

import json
import math
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from numpy.typing import ArrayLike

from engine.base.errors import CoppiceError
from engine.base.memory import require_memory
from engine.base.progress import Progress

Json = dict[str, Any]
Value = TypeVar("Value")

MANIFEST = "project.json"
MOST_BYTES = 16 << 30
MOST_MANIFEST_BYTES = 1 << 30
_MANIFEST_ALLOWANCE, _MOST_PACKING = 4 << 20, 50
"""Past the allowance, a manifest may be this many times its file. A real one packs about ten to one."""
_BYTES_PER_VALUE = 80
_ADVICE = "Close other programs, or open the project on a larger computer."
_TYPES = ("bool", "uint8", "int32", "int64", "uint64", "float64")
_BYTES_AT_ONCE = 1 << 22


class Damaged(Exception):
    """The file contradicts itself or the format. The message is a clause that says where."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Damaged(complaint)


def _stored_type(name: str) -> np.dtype[Any]:
    return np.dtype(name).newbyteorder("<")


def _check_size(manifest_bytes: int, all_bytes: int) -> None:
    if manifest_bytes > MOST_MANIFEST_BYTES or all_bytes > MOST_BYTES:
        raise CoppiceError(
            f"A project holds at most {MOST_BYTES >> 30} GB when unpacked, {MOST_MANIFEST_BYTES >> 30} GB of it text."
        )


def _is_padded(manifest_bytes: int, packed_bytes: int) -> bool:
    return manifest_bytes > _MANIFEST_ALLOWANCE + _MOST_PACKING * packed_bytes


class Writer:
    def __init__(self) -> None:
        self._arrays: list[np.ndarray] = []

    def array(self, values: ArrayLike, type_name: str) -> Json:
        """The manifest's reference to these values."""
        array = np.ascontiguousarray(values, _stored_type(type_name))
        self._arrays.append(array)
        return {"array": len(self._arrays) - 1, "type": type_name, "shape": list(array.shape)}

    def optional(self, values: ArrayLike | None, type_name: str) -> Json | None:
        return None if values is None else self.array(values, type_name)

    def write(self, path: Path, manifest: Json, progress: Progress) -> None:
        text = json.dumps(manifest, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        total, written = sum(array.nbytes for array in self._arrays), 0
        _check_size(len(text), total + len(text))
        with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            looks_padded = _is_padded(len(text), 0) and _is_padded(len(text), len(zlib.compress(text, 1)) // 2)
            archive.writestr(MANIFEST, text, ZIP_STORED if looks_padded else None)
            for number, array in enumerate(self._arrays):
                content = array.reshape(-1).view(np.uint8)
                with archive.open(f"arrays/{number}", "w", force_zip64=array.nbytes > 1 << 30) as entry:
                    for start in range(0, len(content), _BYTES_AT_ONCE):
                        written += entry.write(content[start : start + _BYTES_AT_ONCE].data)
                        progress.update(written / total)


class Reader:
    def __init__(self, archive: ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress
        self._file_bytes = archive.fp.seek(0, os.SEEK_END) if archive.fp else 0
        self._unread = {entry.filename: entry for entry in archive.infolist()}
        self._total, self._done = sum(entry.file_size for entry in self._unread.values()), 0

    def manifest(self) -> Record:
        size = self._unread[MANIFEST].file_size
        _check_size(size, self._total)
        require(not _is_padded(size, self._file_bytes), "its manifest is far too long for a file of this size")
        require_memory(self._total, _ADVICE)
        text = self._content(MANIFEST, size).tobytes().decode()
        require_memory(_BYTES_PER_VALUE * sum(map(text.count, ",[{")), _ADVICE)
        manifest = json.loads(text)
        if "\\ud" in text or "\\uD" in text:  # JSON can escape half a character, which nothing could show or export
            json.dumps(manifest, ensure_ascii=False).encode()
        return Record(manifest, "the project", self)

    def array(self, number: int, type_name: str, shape: Sequence[int]) -> np.ndarray:
        stored = _stored_type(type_name)
        content = self._content(f"arrays/{number}", math.prod(shape) * stored.itemsize)
        require(type_name != "bool" or (content <= 1).all(), f"array {number} should hold only 0 and 1")
        return content.view(stored).astype(type_name, copy=False).reshape(shape)

    def _content(self, name: str, size: int) -> np.ndarray:
        """An entry is read only once, so that the limit on the file is a limit on memory too."""
        require(name in self._unread, f"{name} is missing, or is used twice")
        entry = self._unread.pop(name)
        require(entry.file_size == size, f"{name} has the wrong length")
        require(entry.compress_type in (ZIP_STORED, ZIP_DEFLATED), f"{name} is packed in an unknown way")
        content = np.empty(size, np.uint8)
        with self._archive.open(entry) as stream:
            for start in range(0, size, _BYTES_AT_ONCE):
                piece = content[start : start + _BYTES_AT_ONCE]
                piece[:] = np.frombuffer(stream.read(len(piece)), np.uint8).reshape(len(piece))
                self._done += len(piece)
                self._progress.update(self._done / self._total)
        return content


class Record:
    """A JSON object of the manifest. Each way of reading a field checks its type."""

    def __init__(self, stored: object, name: str, reader: Reader) -> None:
        if not isinstance(stored, dict):
            raise Damaged(f"{name} is missing, or is not an object")
        self.json: Json = stored
        self._name, self._reader = name, reader

    def has(self, key: str) -> bool:
        return self.json.get(key) is not None

    def get(self, key: str, kind: type[Value]) -> Value:
        return self._checked(key, self.json.get(key), kind)

    def optional(self, key: str, kind: type[Value]) -> Value | None:
        return self.get(key, kind) if self.has(key) else None

    def several(self, key: str, kind: type[Value]) -> tuple[Value, ...]:
        return tuple(self._checked(key, item, kind) for item in self.get(key, list))

    def choice(self, key: str, known: Sequence[str]) -> str:
        require(self.get(key, str) in known, f"{self._about(key)} has an unknown value")
        return self.get(key, str)

    def index(self, key: str, size: int) -> int:
        require(0 <= self.get(key, int) < size, f"{self._about(key)} is out of range")
        return self.get(key, int)

    def record(self, key: str) -> Record:
        return Record(self.json.get(key), key, self._reader)

    def records(self, key: str) -> list[Record]:
        return [Record(item, key, self._reader) for item in self.get(key, list)]

    def array(self, key: str, type_name: str | None, *shape: int | None) -> np.ndarray:
        """None stands for any type, or any length."""
        reference = self.record(key)
        stored_type, stored_shape = reference.choice("type", _TYPES), reference.several("shape", int)
        fits = len(stored_shape) == len(shape) and all(
            length >= 0 and wanted in (None, length) for length, wanted in zip(stored_shape, shape, strict=True)
        )
        require(fits and type_name in (None, stored_type), f"{self._about(key)} has the wrong type or shape")
        return self._reader.array(reference.get("array", int), stored_type, stored_shape)

    def finite(self, key: str, *shape: int | None, low: float = -math.inf) -> np.ndarray:
        array = self.array(key, "float64", *shape)
        require((np.isfinite(array) & (array >= low)).all(), f"{self._about(key)} holds an impossible number")
        return array

    def indices(self, key: str, type_name: str, length: int | None, size: float) -> np.ndarray:
        array = self.array(key, type_name, length)
        require(((array >= 0) & (array < size)).all(), f"{self._about(key)} holds a number that is out of range")
        return array

    def _checked(self, key: str, value: Any, kind: type[Value]) -> Value:
        if kind is float and type(value) is int:
            value = float(value)
        require(type(value) is kind, f"{self._about(key)} is missing, or has the wrong type")
        return value

    def _about(self, key: str) -> str:
        return f'"{key}" of {self._name}'
