"""Optimizers that hand their work to another."""

from typing import Any

from tf1compat.train.optimizers.optimizer import BuiltInOptimizerType, Optimizer


class OptimizerWrapper(Optimizer, metaclass=BuiltInOptimizerType):
    """Has the gradients and slots of the optimizer `opt`."""

    def __init__(self, opt: Optimizer, use_locking: bool, name: str) -> None:
        super().__init__(use_locking, name)
        self._optimizer = opt

    def compute_gradients(self, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        return self._optimizer.compute_gradients(*args, **kwargs)

    def get_slot(self, var: Any, name: str) -> Any:
        return self._optimizer.get_slot(var, name)

    def get_slot_names(self) -> list[str]:
        return self._optimizer.get_slot_names()

    def variables(self) -> list[Any]:
        return self._optimizer.variables()
