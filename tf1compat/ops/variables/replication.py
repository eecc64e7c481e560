"""The options that say how the replicas of a variable are combined."""

import enum


class VariableSynchronization(enum.Enum):
    """When the replicas of a distributed variable are combined."""

    AUTO, NONE, ON_WRITE, ON_READ = range(4)


class VariableAggregation(enum.Enum):
    """How the replicas of a distributed variable are combined."""

    NONE, SUM, MEAN, ONLY_FIRST_REPLICA = range(4)
    ONLY_FIRST_TOWER = 3
