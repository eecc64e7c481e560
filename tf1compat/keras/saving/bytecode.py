"""Identifying a function by its bytecode, without running it.

Keras stores a `Lambda`'s function as a marshalled code object of the Python that saved it. This module reads one as
data, and reduces it to a fingerprint that the same source text has under every version of Python.
"""

import dis
import hashlib
import struct
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

_MAX_NESTING = 100
_REFERENCE_FLAG = 0x80
_SINGLETONS = {"N": None, "F": False, "T": True, ".": ...}
# Opcodes that Python 2.7 and 3.0 to 3.10 share.
_OPERATORS = {11: "neg", 15: "~", 16: "@", 19: "**", 20: "*", 21: "/", 22: "%", 23: "+", 24: "-", 26: "//", 27: "/"}
_OPERATORS |= {62: "<<", 63: ">>", 64: "&", 65: "^", 66: "|"}
_COMPARISONS = ("<", "<=", "==", "!=", ">", ">=")
_LOAD_CONST, _COMPARE_OP, _LOAD_FAST, _LOAD_DEREF, _FIRST_WITH_ARGUMENT = 100, 107, 124, 136, 90
_NAME_LOADS = (106, 116, 160)  # an attribute, a global, a method


class ForeignCode(NamedTuple):
    """The fields of a code object of Python 2.7 to 3.10."""

    instructions: bytes
    constants: tuple[Any, ...]
    names: tuple[str, ...]
    variables: tuple[str, ...]
    free_variables: tuple[str, ...]
    cell_variables: tuple[str, ...]
    filename: str
    name: str
    has_fixed_width: bool  # Since Python 3.6 every instruction takes two bytes.


class _MarshalReader:
    def __init__(self, data: bytes) -> None:
        self._data, self._position, self._depth = data, 0, 0
        self._references: list[Any] = []
        self._interned: list[Any] = []

    def _take(self, count: int) -> bytes:
        chunk = self._data[self._position : self._position + count]
        if count < 0 or len(chunk) < count:
            raise ValueError("the bytecode is truncated")
        self._position += count
        return chunk

    def _read_integer(self, size: int = 4) -> int:
        return int.from_bytes(self._take(size), "little", signed=size > 2)

    def read(self) -> Any:
        tag = self._read_integer(1)
        index, self._depth = len(self._references), self._depth + 1
        if self._depth > _MAX_NESTING:
            raise ValueError(f"the bytecode is nested more than {_MAX_NESTING} levels deep")
        if tag & _REFERENCE_FLAG:
            self._references.append(None)
        value = self._read_value(chr(tag & ~_REFERENCE_FLAG))
        if tag & _REFERENCE_FLAG:
            self._references[index] = value
        self._depth -= 1
        return value

    def _read_value(self, kind: str) -> Any:
        if kind in _SINGLETONS:
            return _SINGLETONS[kind]
        if kind in "iI":
            return self._read_integer(4 if kind == "i" else 8)
        if kind == "l":
            count = self._read_integer()
            return sum(self._read_integer(2) << 15 * digit for digit in range(abs(count))) * (-1 if count < 0 else 1)
        if kind in "gy":
            return (
                struct.unpack("<d", self._take(8))[0] if kind == "g" else complex(*struct.unpack("<2d", self._take(16)))
            )
        if kind in "stuaAzZ":
            content = self._take(self._read_integer(1 if kind in "zZ" else 4))
            self._interned += [content] * (kind == "t")
            return content
        if kind in "()>":
            return tuple(self.read() for _ in range(self._read_integer(1 if kind == ")" else 4)))
        if kind in "rR":
            value = (self._references if kind == "r" else self._interned)[self._read_integer()]
            return () if isinstance(value, tuple) and not _is_flat(value) else value  # Sharing could explode.
        if kind == "c":
            return self._read_code()
        raise ValueError(f"the bytecode has the unknown type code {kind!r}")

    def _read_code(self) -> ForeignCode:
        # Four to six counts come first, depending on the version. The instructions, a byte string, follow them.
        self._take(16)
        is_python2 = self._data[self._position] & ~_REFERENCE_FLAG in b"st" and self._data[
            self._position + 1 : self._position + 4
        ] != bytes(3)
        while not is_python2 and not self._is_at_instructions():
            self._take(4)
        instructions, constants = self.read(), self.read()
        names, variables, free_variables, cell_variables = (tuple(map(_decode, self.read())) for _ in range(4))
        filename, name = _decode(self.read()), _decode(self.read())
        self._take(4)
        self.read()
        has_fixed_width = not is_python2 and instructions[-2:-1] == b"S" and len(instructions) % 2 == 0
        return ForeignCode(
            instructions, constants, names, variables, free_variables, cell_variables, filename, name, has_fixed_width
        )

    def _is_at_instructions(self) -> bool:
        # The flags, which precede them, could start with the same byte, but would not be followed by a length.
        tag, length = self._data[self._position], self._data[self._position + 1]
        return tag & ~_REFERENCE_FLAG == ord("s") and length + self._data[self._position + 2] > 0


def _is_flat(items: tuple[Any, ...]) -> bool:
    return not any(isinstance(item, tuple) for item in items)


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


def parse_code(data: bytes) -> ForeignCode:
    """Return the fields of a marshalled code object. Raise ValueError for anything else."""
    try:
        code = _MarshalReader(data).read()
    except (IndexError, TypeError, AttributeError) as error:
        raise ValueError(f"the bytecode is malformed: {error}") from None
    if not isinstance(code, ForeignCode):
        raise ValueError("it is not a code object")
    return code


def _flatten_constant(value: Any) -> Iterator[Any]:
    """Yield a constant's leaves, because versions differ in which tuples, lists and slices they fold."""
    if isinstance(value, CodeType | ForeignCode):
        yield from _list_tokens(value)
    elif isinstance(value, tuple | frozenset | slice):
        for item in (
            (value.start, value.stop, value.step)[: 2 if value.step is None else 3]
            if isinstance(value, slice)
            else value
        ):
            yield from _flatten_constant(item)
    elif isinstance(value, bytes | str):
        text = _decode(value) if isinstance(value, bytes) else value
        yield from [("text", text)] * ("<" not in text)  # not the qualified name of a nested function
    elif value is not ...:
        yield repr(value)


def _decode_foreign(code: ForeignCode) -> Iterator[Any]:
    data, position = code.instructions, 0
    while position < len(data):
        opcode = data[position]
        width = 2 if code.has_fixed_width else 3 if opcode >= _FIRST_WITH_ARGUMENT else 1
        argument = int.from_bytes(data[position + 1 : position + width], "little")
        position += width
        if opcode == _LOAD_CONST:
            yield from _flatten_constant(code.constants[argument])
        elif opcode in _NAME_LOADS:
            yield code.names[argument]
        elif opcode in (_LOAD_FAST, _LOAD_DEREF):
            yield (code.variables if opcode == _LOAD_FAST else code.cell_variables + code.free_variables)[argument]
        elif opcode == _COMPARE_OP:
            yield from _COMPARISONS[argument : argument + 1]
        elif opcode in _OPERATORS:
            yield _OPERATORS[opcode]


def _decode_native(code: CodeType) -> Iterator[Any]:
    for instruction in dis.get_instructions(code):
        name, value = instruction.opname, instruction.argval
        if name in ("LOAD_CONST", "LOAD_SMALL_INT", "RETURN_CONST", "KW_NAMES"):
            yield from _flatten_constant(value)
        elif name == "LOAD_COMMON_CONSTANT":
            yield instruction.argrepr
        elif name.startswith(("LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_ATTR")):
            yield from value if isinstance(value, tuple) else [value]
        elif name == "COMPARE_OP":
            yield value
        elif name == "BINARY_OP" and instruction.argrepr != "[]":
            yield instruction.argrepr
        elif name in ("UNARY_NEGATIVE", "UNARY_INVERT"):
            yield "neg" if name == "UNARY_NEGATIVE" else "~"


def _list_tokens(code: CodeType | ForeignCode) -> list[Any]:
    return list(_decode_native(code) if isinstance(code, CodeType) else _decode_foreign(code))


def compute_fingerprint(code: CodeType | ForeignCode) -> str:
    """Return a digest of the names, constants and operators that a function uses, in the order of their use."""
    tokens = _list_tokens(code)
    # Versions load the names of keyword arguments at different times.
    texts = sorted(token[1] for token in tokens if isinstance(token, tuple))
    return hashlib.sha256(repr(([token for token in tokens if isinstance(token, str)], texts)).encode()).hexdigest()[
        :16
    ]
