"""Sums of linear operators."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from tf1compat import linalg
from tf1compat.graph.defaults import name_scope

_DIAGONAL = linalg.LinearOperatorDiag, linalg.LinearOperatorIdentity, linalg.LinearOperatorScaledIdentity


def add_operators(
    operators: Sequence[linalg.LinearOperator], operator_name: str | None = None, name: str | None = None
) -> list[linalg.LinearOperator]:
    """Return a list with one operator, the sum, which is diagonal or triangular if all terms are."""
    if not operators:
        raise ValueError("operators must not be empty.")
    if len(operators) == 1:
        return list(operators)
    options: dict[str, Any] = {"name": operator_name or "Add"}
    for hint in ("is_self_adjoint", "is_positive_definite"):
        options[hint] = all(getattr(term, hint) for term in operators) or None
    with name_scope(name, "add_operators"):
        if all(isinstance(term, _DIAGONAL) for term in operators):
            diagonal = functools.reduce(operator.add, [term.diag_part() for term in operators])
            return [linalg.LinearOperatorDiag(diagonal, **options)]
        is_triangular = all(isinstance(term, (*_DIAGONAL, linalg.LinearOperatorLowerTriangular)) for term in operators)
        matrix = functools.reduce(operator.add, [term.to_dense() for term in operators])
        return [
            (linalg.LinearOperatorLowerTriangular if is_triangular else linalg.LinearOperatorFullMatrix)(
                matrix, **options
            )
        ]
