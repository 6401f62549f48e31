"""An ONNX file whose weights ONNX Runtime maps, where it would parse them and copy them twice.

It does that only for "external data". So it is given the graph without its large weights, each
replaced by its place in the same file. The onnx package could not say where that is, nor find out
without reading the whole file, so this walks the three levels of protobuf that lead to a weight.
"""

import mmap
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

# In bytes. Shapes and the like must stay in the graph, where its checks read them.
SMALLEST_MAPPED = 2**12

# Field numbers in onnx.proto: of a model, a graph, a tensor, and an entry of external data.
_GRAPH, _INITIALIZER = 7, 5
_RAW_DATA, _EXTERNAL_DATA, _DATA_LOCATION = 9, 13, 14
_KEY, _VALUE = 1, 2
_EXTERNAL = 1
# Protobuf's wire types, and the sizes of the two that are fixed.
_NUMBER, _WITH_LENGTH = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class _Field(NamedTuple):
    number: int
    start: int
    # Where its value starts, after the tag and any length.
    value: int
    end: int


class GraphFile(mmap.mmap):
    """The file's bytes, read only when they are used."""

    path: Path
    _opened: os.stat_result

    @classmethod
    def open(cls, path: Path) -> Self:
        with path.open("rb") as file:
            mapped = cls(file.fileno(), 0, access=mmap.ACCESS_READ)
            # ONNX Runtime follows no link out of a folder, and the Hub's cache is made of those.
            mapped.path, mapped._opened = path.resolve(), os.fstat(file.fileno())
        return mapped

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (self[:],)

    def for_runtime(self) -> bytes:
        """With its weights too, if the file has been moved or replaced since it was opened."""
        if not (self.path.exists() and os.path.samestat(self.path.stat(), self._opened)):
            return self[:]
        return self._with(_Field(0, 0, 0, len(self)), _GRAPH, self._graph)

    def _graph(self, graph: _Field) -> bytes:
        return _encoded(_GRAPH, self._with(graph, _INITIALIZER, self._tensor))

    def _tensor(self, tensor: _Field) -> bytes:
        return _encoded(_INITIALIZER, self._with(tensor, _RAW_DATA, self._place_of))

    def _place_of(self, data: _Field) -> bytes:
        if (length := data.end - data.value) < SMALLEST_MAPPED:
            return self[data.start : data.end]
        place = {"location": self.path.name, "offset": str(data.value), "length": str(length)}
        entries = (
            _encoded(
                _EXTERNAL_DATA, _encoded(_KEY, key.encode()) + _encoded(_VALUE, value.encode())
            )
            for key, value in place.items()
        )
        return b"".join(entries) + _varint(_DATA_LOCATION << 3 | _NUMBER) + _varint(_EXTERNAL)

    def _with(self, message: _Field, number: int, replace: Callable[[_Field], bytes]) -> bytes:
        """The message's value, with each field of this number replaced."""
        return b"".join(
            replace(field) if field.number == number else self[field.start : field.end]
            for field in self._fields(message)
        )

    def _fields(self, message: _Field) -> Iterator[_Field]:
        end = message.value
        while (start := end) < message.end:
            tag, value = self._number_at(start)
            if (wire := tag & 7) == _NUMBER:
                end = self._number_at(value)[1]
            elif wire == _WITH_LENGTH:
                length, value = self._number_at(value)
                end = value + length
            else:
                end = value + _FIXED_SIZES[wire]
            yield _Field(tag >> 3, start, value, end)

    def _number_at(self, start: int) -> tuple[int, int]:
        """Its value and its end. Each byte holds seven bits, and says whether another follows."""
        last = next(place for place in range(start, len(self)) if self[place] < 0x80)
        digits = enumerate(self[start : last + 1])
        return sum((byte & 0x7F) << 7 * place for place, byte in digits), last + 1


def _encoded(number: int, value: bytes) -> bytes:
    return _varint(number << 3 | _WITH_LENGTH) + _varint(len(value)) + value


def _varint(number: int) -> bytes:
    return (
        bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )
