"""Functions that add nodes. These names are also the top-level `tf.*` ones."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.arrays import *
    from tf1compat.ops.autodiff import *
    from tf1compat.ops.control_flow import *
    from tf1compat.ops.core import *
    from tf1compat.ops.functions import *
    from tf1compat.ops.io import *
    from tf1compat.ops.legacy_aliases import *
    from tf1compat.ops.math import *
    from tf1compat.ops.random import *
    from tf1compat.ops.serialization import *
    from tf1compat.ops.sparse import *
    from tf1compat.ops.strings import *
    from tf1compat.ops.variable_scopes import *
    from tf1compat.ops.variables import *

__getattr__, __dir__ = lazy(__name__)
