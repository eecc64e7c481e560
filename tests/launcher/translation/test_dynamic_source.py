"""Source that old Python 3 code passes to `compile`, `exec` and `eval` is translated, with the same semantics."""

import ast
import marshal

import numpy as np
import pytest

from tf1compat.launcher.translation.compiler import compile_module

EXPRESSION = "(np.reshape(x, newshape=(1, 1)).shape, x.tostring(), int(x))"


def run_translated(source, **variables):
    namespace = {"np": np, "ast": ast, "x": np.uint8([7]), **variables}
    exec(compile_module(source, "program.py", 3), namespace)
    return namespace


@pytest.mark.parametrize(
    "source",
    [
        "result = eval(' ' + text)",
        "result = eval(*[text.encode(), {'np': np}, {'x': x}])",
        "result = eval(compile(source=text, filename='config.py', mode='eval'))",
        "result = eval('eval(text)')",
        "result = (lambda x: eval(text))(x)",
        "exec('result = ' + text)",
        "exec('def read(x): return ' + text); result = read(x)",
        "exec(compile('result = ' + text, 'config.py', 'exec'))",
        "exec(compile(ast.parse('result = ' + text), 'config.py', 'exec'))",
    ],
)
def test_source_gets_numpy1(source):
    assert run_translated(source, text=EXPRESSION)["result"] == ((1, 1), b"\x07", 7)


def test_single_mode_prints_values(capsys):
    run_translated("exec(compile('x[0] += 1; int(x)', '<input>', 'single'))")
    assert capsys.readouterr().out == "8\n"


def test_translated_function_can_be_marshalled():
    code = run_translated("function = eval('lambda a: a * 2')")["function"].__code__
    assert marshal.loads(marshal.dumps(code)) == code


@pytest.mark.parametrize(
    "source",
    [
        "def f(a):\n exec('b = a + 1'); return eval('a * 2'), sorted(locals())\nresult = f(3)",
        "class C:\n a = 2\n exec('b = a * 2')\nresult = C.b",
        "g = {}; exec('a = [1]\\nfor i in a: b = abs(i) * abs(i)\\na[0] += 1', g); result = sorted(g)",
        "g, l = {'a': 1}, {}; exec('b = a + 1', g, l); result = sorted(g), l",
        "result = eval('a + 1', {'__builtins__': None}, {'a': 1})",
        "result = eval(compile('a + 1', 'f', 'eval'), {'__builtins__': {}, 'a': 1})",
        "import collections; result = eval('a + 1', {}, collections.defaultdict(int))",
        "def eval(text): return text\nresult = eval('a + 1')",
        "globals()['exec'] = str.upper; result = exec('a + 1')",
        "from re import compile; result = compile('a + 1').pattern",
        "result = ast.dump(compile('a + 1', 'f', 'eval', ast.PyCF_ONLY_AST))",
        "tree = ast.parse('a + 1'); compile(tree, 'f', 'exec'); result = ast.dump(tree)",
        "a = 1; result = exec(compile('assert a - 1', 'f', 'exec', optimize=1))",
        "from __future__ import annotations\nexec('def f(a: b + 1): return a + 1'); result = f.__annotations__",
        "from __future__ import annotations\nresult = [compile('a + 1', 'f', 'exec', 0, n).co_flags for n in (0, 1)]",
        "try: eval('a = 1')\nexcept SyntaxError as error: result = error.args",
        "try: compile('a\\nreturn a + 1', 'f', 'exec')\nexcept SyntaxError as error: result = error.args",
        "try: eval(1)\nexcept TypeError as error: result = error.args",
    ],
)
def test_semantics_match_the_builtins(source):
    expected = {"ast": ast}
    exec(source, expected)
    assert run_translated(source)["result"] == expected["result"]
