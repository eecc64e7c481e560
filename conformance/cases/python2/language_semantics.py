# coding: utf-8
"""Scopes, classes, ordering, exec and evaluation order keep Python 2's meaning."""
import abc
import heapq
import math
import operator
import sys

calls = []


def record(value):
    calls.append(value)
    return value


def test_division(numbers):
    for a in numbers:
        for b in numbers:
            quotient = a
            quotient /= b
            print a / b, quotient, a / 2, 2.0 / b, (a + b) * a / b,
    table = {"k": [9]}
    table[record("k")][record(0)] /= record(2)
    print table, calls, [record(7) / record(n) for n in 2, 2.0], operator.div(7, 2), 2 ** -1 / 2


test_division([7, -2, 1.5, True])


class Vector:
    def __init__(self, x):
        self.x = x

    def __div__(self, other):
        return "div"

    def __rdiv__(self, other):
        return "rdiv"

    def __cmp__(self, other):
        return cmp(self.x, other.x)

    def __nonzero__(self):
        return self.x > 0


class Key(object):
    def __eq__(self, other):
        return True


class Base(object):
    __metaclass__ = abc.ABCMeta
    scale = 3
    sizes = [scale * n / 2 for n in range(3)]

    @abc.abstractmethod
    def run(self):
        pass


class Link(object):
    def __init__(self, next):
        self.next = next


print Vector(1) / 2, 2 / Vector(1), bool(Vector(0)), Vector(1) < Vector(2), Vector(1) == Vector(1), len({Key(): 1})
print type(Base).__name__, Base.sizes, Link(Link(None)).next.next, record.func_name
heap = [(1, Link(0))]
heapq.heappush(heap, (1, Link(1)))
print len(heap), sorted([3, None, "a", [1], 2.5]), max([(1, None), (1, 2)]), [1] > 0, "5" > 30, min(None, 1, 2)


def test_scopes(items):
    counter = 1
    global counter
    index = "before"
    doubled = [index * 2 for index in items]
    pairs = [[(row, column) for column in range(row)] for row in items]
    print index, row, column, doubled, len(pairs), sum(index for index in items), index


def test_exec(width):
    exec "half = width / 2"
    exec("third = %d / 3" % width, globals(), locals())
    `width`
    print half, third, eval("width / 4"), eval(" range(width)[:2]"), eval("max / 2", {"max": 5})


def test_locals(a, b):
    for _ in range(2):
        c = abs(a) + abs(b)
    print sorted(locals())


def test_shadowing(map, max=3):
    async = 1
    return map + max + async


test_scopes([1, 2])
test_exec(9)
test_locals(1, 2)
print counter, test_shadowing(1)
file = "shadowed"
print file, 0.1 + 0.2, 1e12, 1e11, 123456789012.0, 1.0 / 3, str(2.0 / 3), 1e-5, [0.1], math.ceil(2.5), math.floor(7) / 2
print round(2.675, 2), round(0.125, 2), round(25, -1), round(-0.5), apply(divmod, (7, 2))
try:
    try:
        {}["key"]
    except KeyError:
        raise ValueError, ("a", "b"), sys.exc_info()[2]
except StandardError as error:
    print error.args
print (lambda (a, (b, c)), d=4: a + b + c + d)((1, (2, 3))), """multi
line\t""" \
    "joined", `1 + 1`
print "newline\n",
print "after"
labels = {2: "c", 0: "a", 5: "f", 1: "b"}
print labels.values(), labels.keys(), list(labels), [key for key in labels], list(labels.iteritems())[0], zip(labels, "ab")
print "{:<8}|{:5s}|{:.1f}".format([1, 2], None, 0.25)


class Job(object):
    results = []

    def run(self):
        return self.results


print Job().run() is Job.results
