"""What each of Python 2's built-in names means in translated code."""

import functools
import sys
from typing import Any

from tf1compat.launcher.translation.python2 import builtin_functions, execution, files, operators, strings

BUILTINS: dict[str, Any] = {
    "StandardError": Exception,
    "apply": builtin_functions.apply_function,
    "basestring": str,
    "buffer": memoryview,
    "bytes": str,
    "chr": strings.to_character,
    "cmp": operators.compare,
    "eval": execution.evaluate,
    "exec": execution.execute,
    "execfile": execution.execute_file,
    "file": files.open_file,
    "filter": builtin_functions.list_filter,
    "hasattr": builtin_functions.has_attribute,
    "input": builtin_functions.evaluate_input,
    "intern": sys.intern,
    "long": int,
    "map": builtin_functions.list_map,
    "max": builtin_functions.find_maximum,
    "min": builtin_functions.find_minimum,
    "open": files.open_file,
    "print": files.print_function,
    "range": builtin_functions.list_range,
    "raw_input": input,
    "reduce": functools.reduce,
    "reload": builtin_functions.reload_module,
    "round": builtin_functions.round_half_away,
    "sorted": builtin_functions.sort_values,
    "unichr": chr,
    "unicode": str,
    "xrange": range,
    "zip": builtin_functions.list_zip,
}
# Types, whose names mean these functions only where they are called.
CONSTRUCTORS: dict[str, Any] = {
    "bytearray": builtin_functions.create_bytearray,
    "bytes": strings.format_value,
    "str": strings.format_value,
    "unicode": strings.format_unicode,
}
