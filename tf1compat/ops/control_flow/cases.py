"""Choosing among several branches."""

import collections
import functools
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor

Branch = Callable[[], Any]


def _at_most(count: int, predicates: list[Any], complaint: str) -> Any:
    flags = ops.stack(predicates, name="preds_c")
    holding = ops.reduce_sum(ops.cast(flags, dtypes.int32), name="num_true_conds")
    few_enough = ops.less_equal(holding, ops.constant(count, name="n_true_conds"))
    return ops.Assert(few_enough, [complaint, flags], summarize=len(predicates))


def _pairs(given: Any) -> list[tuple[Any, Branch]]:
    if isinstance(given, dict):
        ordered = isinstance(given, collections.OrderedDict)
        given = list(given.items()) if ordered else sorted(given.items(), key=lambda pair: pair[0].name)
    if not isinstance(given, list | tuple) or not all(isinstance(p, tuple) and len(p) == 2 for p in given):
        raise TypeError("pred_fn_pairs must be a dict, or a list or tuple of (predicate, function) tuples.")
    for predicate, branch in given:
        if getattr(predicate, "dtype", None) != dtypes.bool or not isinstance(predicate, Tensor):
            raise TypeError(f"A predicate must be a tensor of type bool, not {predicate!r}.")
        if not callable(branch):
            raise TypeError(f"The branch for {predicate.name} must be callable.")
    return list(given)


def _last_resort(predicates: list[Any], branch: Branch) -> Any:
    """Take the last branch of a case without a default, whose predicate must then hold."""
    message = "case has no default, and none of its conditions holds:", ops.stack(predicates, name="preds_c")
    checks = [_at_most(0, predicates[:-1], "An earlier condition holds:"), ops.Assert(predicates[-1], message)]
    with control_dependencies(checks):
        return branch()


def case(
    pred_fn_pairs: Any, default: Any = None, exclusive: bool = False, strict: bool = False, name: str = "case"
) -> Any:
    """Return the result of the first branch whose predicate holds, or else of `default`."""
    return build_case(functools.partial(ops.cond, strict=strict), _pairs(pred_fn_pairs), default, exclusive, name)


def build_case(build_cond: Any, pairs: list[tuple[Any, Branch]], default: Any, exclusive: bool, name: str) -> Any:
    """Chain one `build_cond(predicate, true_fn, false_fn)` for each of `pairs`."""
    with name_scope(name, "case", [predicate for predicate, _ in pairs]):
        if default is None:
            if not pairs:
                raise ValueError("case needs a branch or a default.")
            default = functools.partial(_last_resort, [predicate for predicate, _ in pairs], pairs.pop()[1])
        chosen = default
        for predicate, branch in reversed(pairs):
            chosen = functools.partial(build_cond, predicate, branch, chosen)
        if not exclusive:
            return chosen()
        with control_dependencies([_at_most(1, [p for p, _ in pairs], "Several exclusive conditions hold:")]):
            return chosen()


def switch_case(branch_index: Any, branch_fns: Any, default: Any = None, name: str = "switch_case") -> Any:
    """Return the result of the branch with this number. Any other number takes `default`, or else the last branch."""
    if not (isinstance(branch_index, Tensor) and branch_index.dtype.is_integer):
        raise TypeError(f"branch_index must be an integer tensor, not {branch_index!r}.")
    if not branch_fns:
        raise ValueError("branch_fns must not be empty.")
    if not isinstance(branch_fns, list | tuple | dict):
        raise TypeError("branch_fns must be a list, tuple or dict.")
    numbered = dict(enumerate(branch_fns) if all(map(callable, branch_fns)) else branch_fns)
    if not all(isinstance(index, int) for index in numbered):
        raise TypeError(f"The keys of branch_fns must be Python integers, not {list(numbered)}.")
    if set(numbered) != set(range(len(branch_fns))):
        raise ValueError(f"The branches must be numbered from 0 without gaps or repeats, not {list(numbered)}.")
    branches = [numbered[index] for index in range(len(numbered))] + ([] if default is None else [default])
    if not all(map(callable, branches)):
        raise TypeError("Each branch must be callable.")

    with name_scope(name, "case", [branch_index]):
        index = ops.where(branch_index < 0, ops.constant(len(branches), branch_index.dtype), branch_index)

        def choose(low: int, high: int) -> Any:
            middle = (low + high) // 2
            if middle == low:
                return branches[low]()
            return ops.cond(index < middle, lambda: choose(low, middle), lambda: choose(middle, high), strict=True)

        return choose(0, len(branches))
