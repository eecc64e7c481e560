"""The ops by which a loop counts, so that the runtime can bound its iterations."""

# What `op(counter, amount)` adds to the counter, per unit of the amount.
STRIDES = {"Add": 1, "AddV2": 1, "Sub": -1}
# For `op(counter, limit)`: the direction in which the counter nears its limit, and whether it may reach it.
COMPARISONS = {"Less": (1, False), "LessEqual": (1, True), "Greater": (-1, False), "GreaterEqual": (-1, True)}
CONJUNCTION = "LogicalAnd"
