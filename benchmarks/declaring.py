"""How a file in workloads/ declares its workloads. Like them, this runs on Python 3.7.

Each decorator takes the function's arguments for each size that it has: `small`, `large` and
`held_out`. Tune nothing on the last. Every engine must compute the same loss, to within `tolerance`.
"""

from collections import namedtuple

Workload = namedtuple("Workload", "function kind sizes tolerance")
WORKLOADS = {}


def _decorator(kind, tolerance, sizes):
    def declare(function):
        named = {size.replace("_", "-"): arguments for size, arguments in sizes.items()}
        WORKLOADS[function.__name__] = Workload(function, kind, named, tolerance)
        return function

    return declare


def steps(tolerance=2e-3, **sizes):
    """Declare a function that builds a graph and returns `step(session)`, which returns a loss.

    Variables and tables are initialised and queue runners started before the first step. The
    working directory is empty, and is deleted afterwards.
    """
    return _decorator("step", tolerance, sizes)


def script(tolerance=2e-3, **sizes):
    """Declare a whole program, which returns a loss. Its process is timed, with a cold and a warm cache."""
    return _decorator("script", tolerance, sizes)


def phases(tolerance=2e-3, **sizes):
    """Declare a generator that yields a name and a loss after each stretch of work that is to be timed."""
    return _decorator("phase", tolerance, sizes)
