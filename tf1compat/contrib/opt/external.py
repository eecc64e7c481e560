"""Minimising a loss with an optimizer outside the graph, such as SciPy's L-BFGS-B."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph.defaults import get_default_session
from tf1compat.train.optimizers.slot_creator import is_resource


class ExternalOptimizerInterface:
    """Presents variables as one vector, and tensors as functions of it. Subclasses define `_minimize`."""

    def __init__(
        self,
        loss: Any,
        var_list: Any = None,
        equalities: Any = None,
        inequalities: Any = None,
        var_to_bounds: Any = None,
        **optimizer_kwargs: Any,
    ) -> None:
        self._loss, self.optimizer_kwargs = loss, optimizer_kwargs
        self._equalities, self._inequalities = list(equalities or ()), list(inequalities or ())
        self._vars = ops.trainable_variables() if var_list is None else list(var_list)
        self._shapes = [var.get_shape().as_list() for var in self._vars]
        self._ends = np.cumsum([var.get_shape().num_elements() for var in self._vars]).tolist()
        self._packed_bounds = None if var_to_bounds is None else self._pack_bounds(var_to_bounds)
        self._update_placeholders = [ops.placeholder(var.dtype.base_dtype) for var in self._vars]
        self._var_updates = [var.assign(new) for var, new in zip(self._vars, self._update_placeholders)]
        self._packed_var = self._pack(self._vars)
        self._packed_loss_grad = self._packed_gradient(loss)
        self._packed_equality_grads = [self._packed_gradient(tensor) for tensor in self._equalities]
        self._packed_inequality_grads = [self._packed_gradient(tensor) for tensor in self._inequalities]

    def _pack_bounds(self, var_to_bounds: dict[Any, Any]) -> list[tuple[Any, Any]]:
        bounds: list[tuple[Any, Any]] = []
        for var, shape in zip(self._vars, self._shapes):
            low, high = var_to_bounds.get(var, (-np.inf, np.inf))
            bounds += zip(np.broadcast_to(low, shape).flat, np.broadcast_to(high, shape).flat)
        return bounds

    @classmethod
    def _pack(cls, tensors: list[Any]) -> Any:
        return ops.concat([ops.reshape(tensor, [-1]) for tensor in tensors], 0)

    def _packed_gradient(self, tensor: Any) -> Any:
        grads = ops.gradients(tensor, self._vars)
        return self._pack([ops.zeros_like(var) if grad is None else grad for var, grad in zip(self._vars, grads)])

    def _unpack(self, vector: np.ndarray) -> list[np.ndarray]:
        return [
            vector[start:end].reshape(shape) for start, end, shape in zip([0, *self._ends], self._ends, self._shapes)
        ]

    def minimize(
        self,
        session: Any = None,
        feed_dict: Any = None,
        fetches: Any = None,
        step_callback: Any = None,
        loss_callback: Any = None,
        **run_kwargs: Any,
    ) -> None:
        """Minimise, and store the result in the variables. `loss_callback` gets `fetches` at each evaluation."""
        session = session or get_default_session()
        must_assign = any(map(is_resource, self._vars))  # Feeding one would reach only one of its reads.

        def function_of(tensor: Any, callback: Any = None) -> Callable[[np.ndarray], Any]:
            def evaluate(vector: np.ndarray) -> Any:
                feeds = dict(feed_dict or {})
                if must_assign:
                    session.run(self._var_updates, dict(zip(self._update_placeholders, self._unpack(vector))))
                else:
                    feeds = dict(zip(self._vars, self._unpack(vector))) | feeds
                value, extras = session.run([tensor, list(fetches or ())], feeds)
                if callable(callback):
                    callback(*extras)
                return value

            return evaluate

        found = self._minimize(
            initial_val=session.run(self._packed_var),
            loss_grad_func=function_of([self._loss, self._packed_loss_grad], loss_callback),
            equality_funcs=[function_of(tensor) for tensor in self._equalities],
            equality_grad_funcs=[function_of(tensor) for tensor in self._packed_equality_grads],
            inequality_funcs=[function_of(tensor) for tensor in self._inequalities],
            inequality_grad_funcs=[function_of(tensor) for tensor in self._packed_inequality_grads],
            packed_bounds=self._packed_bounds,
            step_callback=step_callback or (lambda vector: None),
            optimizer_kwargs=self.optimizer_kwargs,
        )
        session.run(self._var_updates, dict(zip(self._update_placeholders, self._unpack(found))), **run_kwargs)

    def _minimize(self, **problem: Any) -> np.ndarray:
        raise NotImplementedError(f"{type(self).__name__} defines no _minimize.")


class ScipyOptimizerInterface(ExternalOptimizerInterface):
    """Minimises with `scipy.optimize.minimize`, which gets the keyword arguments; the default is L-BFGS-B."""

    def _minimize(self, **problem: Any) -> np.ndarray:
        import scipy.optimize

        def loss_and_gradient(vector: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = problem["loss_grad_func"](vector)
            return np.asarray(loss).item(), gradient.astype(np.float64)

        constraints = [
            {"type": kind, "fun": function, "jac": gradient}
            for kind, prefix in (("eq", "equality"), ("ineq", "inequality"))
            for function, gradient in zip(problem[f"{prefix}_funcs"], problem[f"{prefix}_grad_funcs"])
        ]
        ours = {
            "jac": True,
            "callback": problem["step_callback"],
            "constraints": constraints,
            "bounds": problem["packed_bounds"],
        }
        if clashing := sorted(ours.keys() & problem["optimizer_kwargs"].keys()):
            raise ValueError(f"{', '.join(clashing)} cannot be passed on to SciPy; for bounds, use var_to_bounds.")
        options = {"method": "L-BFGS-B", **ours, **problem["optimizer_kwargs"]}
        # Today's SciPy would keep a float32 start as float32, and lose precision that TF's day had.
        result = scipy.optimize.minimize(loss_and_gradient, problem["initial_val"].astype(np.float64), **options)
        logging.getLogger("tensorflow").info("SciPy stopped at a loss of %f: %s", result.fun, result.message)
        return result.x
