"""Variables that train separately, but that a checkpoint holds as one tensor, as it does cuDNN's pairs of biases."""

from typing import Any


class VariableSum:
    """Its members are saved as their sum, under the key of the first, and each is restored to an equal share."""

    def __init__(self, *members: Any) -> None:
        self.members: list[Any] = []
        self.is_averaged = False  # saves the mean instead: an optimizer's slots are equal, as the gradients are
        self._slot_sums: dict[str, VariableSum] = {}
        for member in members:
            self._add_member(member)

    def _add_member(self, variable: Any) -> None:
        self.members.append(variable)
        variable._variable_sum = self

    def add_slot(self, member: Any, slot: Any) -> None:
        """Save a slot of `member` together with the other members' slots of the same name."""
        self._slot_sums.setdefault(slot.op.name.removeprefix(member.op.name), VariableSum())._add_member(slot)


def get_variable_sum(item: object) -> VariableSum | None:
    """Return the sum of which `item` is a member, if there is one."""
    return getattr(item, "_variable_sum", None)


def is_saved_by_another(item: object) -> bool:
    """Tell whether `item` is a member of a sum other than the first, and so has no checkpoint key."""
    variable_sum = get_variable_sum(item)
    return variable_sum is not None and variable_sum.members[0] is not item
