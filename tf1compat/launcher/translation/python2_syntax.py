"""Parsing Python 2 into a Python 3 `ast` that has the original line numbers.

fissix's parser recognises the removed constructs, each is respelled as Python 3, and `ast` parses the result.
"""

import ast
import codecs
import functools
import io
import os
import re
import tokenize
from collections.abc import Callable, Iterator
from typing import Any

import fissix
from fissix.pgen2 import grammar, parse, pgen, token
from fissix.pgen2 import tokenize as fissix_tokenize

PRINT_STATEMENT = "__print_statement__"  # called with (stream, values, ends_line)
MAKE_EXCEPTION = "__make_exception__"  # called with the operands of `raise type, value, traceback`
_NEW_KEYWORDS = {"async", "await", "nonlocal"}
_FUTURE_IMPORT = re.compile(r"^from[ \t]+__future__[ \t]+import[ \t]*(\([^)]*\)|(?:.*\\\n)*[^#\n]*)", re.MULTILINE)
_STRING_OPENING = re.compile(r"([a-zA-Z]*)('''|\"\"\"|'|\")")
_UNICODE_ESCAPE = re.compile(r"\\\\|\\u([0-9a-fA-F]{4})|\\U([0-9a-fA-F]{8})")


class _Token:
    """A token, whose `text` the handlers of enclosing nodes edit."""

    def __init__(self, text: str, line: int, column: int) -> None:
        self.text, self.line, self.column = text, line, column
        self.first = self.last = self
        self.starts_statement = False


class _Node:
    """A node of the concrete syntax tree that has several children."""

    def __init__(self, symbol: str, children: list[Any]) -> None:
        self.symbol, self.children = symbol, children
        self.first: _Token = children[0].first
        self.last: _Token = children[-1].last


@functools.cache
def _load_grammar(has_print_statement: bool) -> Any:
    # fissix.pygram writes to the user's cache directory, and fails where that is read-only.
    tables = pgen.generate_grammar(os.path.join(os.path.dirname(fissix.__file__), "Grammar.txt"))
    if not has_print_statement:
        del tables.keywords["print"]
    return tables


def _tokenize(text: str) -> Iterator[Any]:
    """Yield fissix's tokens. A bracket that is never closed is an error at its own position."""
    open_brackets = []
    try:
        for item in fissix_tokenize.generate_tokens(io.StringIO(text + "\n").readline):
            if item[1] in ("(", "[", "{"):
                open_brackets.append(item[2])
            elif item[1] in (")", "]", "}"):
                del open_brackets[-1:]
            yield item
    except fissix_tokenize.TokenError as error:
        if "statement" in error.args[0] and open_brackets:
            raise fissix_tokenize.TokenError("a bracket was never closed", open_brackets[-1]) from None
        raise


def _iterate_tokens(node: _Node | _Token) -> Iterator[_Token]:
    if isinstance(node, _Token):
        yield node
    else:
        for child in node.children:
            yield from _iterate_tokens(child)


class _Converter:
    """Respells one file. The parser calls `_reduce` bottom-up, so the tree is never traversed."""

    def __init__(self, text: str, encoding: str, inherited_features: str) -> None:
        features = " ".join([inherited_features, *_FUTURE_IMPORT.findall(text)])
        self._text, self._encoding = text, encoding
        self._has_unicode_literals = "unicode_literals" in features
        self._grammar = _load_grammar("print_function" not in features)
        self._tokens: list[_Token] = []
        self.tuple_parameters: dict[str, str] = {}  # the generated parameter's name, and its pattern
        self._handlers: dict[str, Callable[[_Node], None]] = {
            "print_stmt": self._convert_print,
            "exec_stmt": _convert_exec,
            "raise_stmt": _convert_raise,
            "except_clause": _convert_except,
            "atom": _convert_backticks,
            "testlist_safe": _parenthesize,
            "typedargslist": self._convert_parameters,
            "varargslist": self._convert_parameters,
            "parameters": self._convert_parameters,
            "lambdef": self._convert_parameters,
            "old_lambdef": self._convert_parameters,
        }

    def convert(self) -> str:
        """Return Python 3 source with every token on its original line."""
        parser = parse.Parser(self._grammar, self._reduce)
        parser.setup()
        starts_statement = True
        for kind, text, (line, column), _, line_text in _tokenize(self._text):
            if kind in (fissix_tokenize.COMMENT, fissix_tokenize.NL):
                continue
            is_layout = kind in (token.NEWLINE, token.INDENT, token.DEDENT, token.ENDMARKER)
            leaf = _Token("" if is_layout else self._respell(kind, text, line), line, column)
            if not is_layout:
                if starts_statement:
                    leaf.starts_statement = True
                    leaf.column = len(line_text[:column].rpartition("\f")[2].expandtabs(8))
                self._tokens.append(leaf)
            starts_statement = is_layout
            if kind == token.OP:
                kind = grammar.opmap[text]
            elif kind == token.NAME:
                text = leaf.text
            parser.addtoken(kind, text, leaf)
        return self._join_tokens()

    def _reduce(self, _: Any, raw_node: tuple[int, str, _Token, list[Any] | None]) -> _Node | _Token:
        kind, _, leaf, children = raw_node
        if children is None:
            return leaf
        symbol = self._grammar.number2symbol[kind]
        if len(children) == 1 and symbol != "print_stmt":
            return children[0]
        node = _Node(symbol, children)
        if handler := self._handlers.get(symbol):
            handler(node)
        return node

    def _join_tokens(self) -> str:
        pieces, line, column = [], 1, 0
        for leaf in self._tokens:
            if leaf.line > line:
                pieces.append(("\n" if leaf.starts_statement else " \\\n") * (leaf.line - line))
                line, column = leaf.line, 0
            padding = leaf.column - column if leaf.column >= column else 1
            pieces += [" " * padding, leaf.text]
            line += leaf.text.count("\n")
            column = len(leaf.text.rpartition("\n")[2]) + (0 if "\n" in leaf.text else column + padding)
        return "".join(pieces) + "\n"

    def _respell(self, kind: int, text: str, line: int) -> str:
        if kind == token.NUMBER:
            return re.sub(r"^0(\d+)$", r"0o\1", text.rstrip("lL"))
        if kind == token.STRING:
            try:
                return self._respell_string(text)
            except ValueError as error:
                raise SyntaxError(f"invalid string literal: {error}", (None, line, 1, None)) from None
        if text in _NEW_KEYWORDS:
            return f"{text}_"
        return "!=" if text == "<>" else text

    def _respell_string(self, text: str) -> str:
        """Make every literal a `str`. The bytes of a Python 2 `str` are decoded as UTF-8 with surrogate escapes."""
        opening = _STRING_OPENING.match(text)
        assert opening
        prefix, body = opening[1].lower(), text[opening.end() : -len(opening[2])]
        if "f" in prefix or (text.isascii() and "\\" not in body and not prefix):
            return text
        if "u" in prefix or (self._has_unicode_literals and "b" not in prefix):
            if "r" not in prefix:
                return text[len(prefix) :]
            return repr(_UNICODE_ESCAPE.sub(lambda m: chr(int(m[1] or m[2], 16)) if m.lastindex else m[0], body))
        data = body.encode(self._encoding, "surrogateescape")
        if "r" not in prefix:
            data = codecs.escape_decode(data)[0]  # type: ignore[assignment]
        return repr(data.decode("utf-8", "surrogateescape"))

    def _convert_print(self, node: _Node) -> None:
        keyword, *operands = node.children
        keyword.text = f"{PRINT_STATEMENT}(None, ["
        ends_line = not operands or getattr(operands[-1], "text", None) != ","
        if operands and getattr(operands[0], "text", None) == ">>":
            keyword.text, operands[0].text = f"{PRINT_STATEMENT}(", ""
            if len(operands) > 2:
                operands[2].text = ", ["
            else:
                node.last.text += ", ["
        node.last.text += f"], {ends_line})"

    def _convert_parameters(self, node: _Node) -> None:
        for child in node.children:
            if isinstance(child, _Node) and child.symbol in ("tfpdef", "vfpdef"):
                leaves = list(_iterate_tokens(child))
                name = f"__tuple_{len(self.tuple_parameters)}__"
                self.tuple_parameters[name] = "".join(leaf.text for leaf in leaves)
                for leaf in leaves:
                    leaf.text = ""
                child.first.text = name


def _convert_exec(node: _Node) -> None:
    node.first.text = "exec("
    if len(node.children) > 2:
        node.children[2].text = ","
    node.last.text += ")"


def _convert_raise(node: _Node) -> None:
    if len(node.children) > 2 and node.children[2].text == ",":
        node.first.text = f"raise {MAKE_EXCEPTION}("
        node.last.text += ")"


def _convert_except(node: _Node) -> None:
    if len(node.children) > 2:
        node.children[2].text = " as "


def _convert_backticks(node: _Node) -> None:
    if node.first.text == "`":
        node.first.text, node.last.text = "repr((" if node.first.starts_statement else " repr((", "))"


def _parenthesize(node: _Node) -> None:
    node.first.text = f"({node.first.text}"
    node.last.text += ")"


def _unpack_tuple_parameters(tree: ast.Module, patterns: dict[str, str]) -> None:
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]:
        for name in (parameter.arg for parameter in reversed(function.args.args) if parameter.arg in patterns):
            is_lambda = isinstance(function, ast.Lambda)
            template = f"(0 for {patterns[name]} in [{name}]).__next__()" if is_lambda else f"{patterns[name]} = {name}"
            statement: Any = ast.parse(template).body[0]
            for node in ast.walk(statement):
                ast.copy_location(node, function.args.args[0])
            if isinstance(function, ast.Lambda):
                statement.value.func.value.elt, function.body = function.body, statement.value
            else:
                function.body.insert(ast.get_docstring(function) is not None, statement)


def _drop_shifted_columns(tree: ast.Module, original: str, converted: str) -> None:
    """Keep tracebacks from underlining the wrong part of a line that was respelled."""
    pairs = zip(original.split("\n"), converted.split("\n"))
    shifted = {number for number, (old, new) in enumerate(pairs, 1) if not old.startswith(new.rstrip(" \\"))}
    node: Any
    for node in ast.walk(tree):
        if hasattr(node, "end_col_offset") and (node.lineno in shifted or node.end_lineno in shifted):
            node.col_offset = node.end_col_offset = -1


@functools.lru_cache(maxsize=256)  # a file is parsed for its evidence, and again to be compiled
def _convert_source(text: str, encoding: str, inherited_features: str) -> tuple[str, dict[str, str]]:
    converter = _Converter(text, encoding, inherited_features)
    return converter.convert(), converter.tuple_parameters


def parse_python2(source: str | bytes, filename: str, inherited_features: str) -> ast.Module:
    """Parse Python 2 source. `print` and `raise` statements become calls of PRINT_STATEMENT and MAKE_EXCEPTION."""
    encoding = "utf-8"
    if isinstance(source, bytes):
        encoding = tokenize.detect_encoding(io.BytesIO(source).readline)[0]
        source = source.decode(encoding, "surrogateescape")
    text = source.replace("\r\n", "\n").replace("\r", "\n")
    try:
        converted, tuple_parameters = _convert_source(text, encoding.removesuffix("-sig"), inherited_features)
        tree = ast.parse(converted, filename)
    except parse.ParseError as error:
        message, line, column = "invalid syntax", error.context.line, error.context.column
    except fissix_tokenize.TokenError as error:
        message, (line, column) = error.args
    except SyntaxError as error:
        message, line, column = error.msg, error.lineno or 1, 0
    else:
        if tuple_parameters:
            _unpack_tuple_parameters(tree, tuple_parameters)
        _drop_shifted_columns(tree, text, converted)
        return tree
    lines = text.split("\n")
    line = min(line, len(lines))
    raise SyntaxError(message, (filename, line, column + 1, lines[line - 1]))
