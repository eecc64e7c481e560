"""A converted function must compute on tensors what the original does on Python numbers."""

import pytest

import tf1compat as tf


def return_early(n):
    if n < 0:
        return -n
    doubled = 2 * n
    if doubled > 6:
        return 0
    return doubled


def assign_in_one_branch_or_return(n):
    if n > 2:
        offset = n + 1
    else:
        return n
    return offset


def break_and_continue(n):
    total = 0
    for index in range(n):
        if index > 3:
            break
        if index < 2:
            continue
        total += index
    else:
        total += 100
    return total


def loop_until_break(n):
    count = 0
    while True:
        count += 1
        if count * count > n:
            break
    return count


def break_from_python_loop(n):
    total = 0
    for limit in [1, 2, 3]:
        if n < limit:
            break
        total += limit
    return total


def reuse_a_temporary_with_another_dtype(n):
    temporary, total = "unused", 0
    for row in range(n):
        for column in range(row):
            temporary = row * column
            total += temporary
    return total


def combine_conditions(n):
    return 1 if (0 < n < 3 and not n > 1) or n > 4 else 0


class Base:
    def get_offset(self):
        return 10


class Accumulator(Base):
    def __init__(self):
        self.__total, self.counts = 0, {"calls": 0}

    def get_offset(self):
        return 1

    def __call__(self, n):
        while self.__total < n:
            self.__total += super().get_offset() - self.get_offset() * 8
            self.counts["calls"] += 1
        return self.__total * 10 + self.counts["calls"]


def assign_members_in_a_callee(n):
    return Accumulator()(n)


def assign_through_closures(n):
    total = 0

    def add(amount):
        nonlocal total
        if amount > 2:
            total += amount

    add(n)
    first, second = (lambda x: x if x > 0 else -x), (lambda x: x if x < 0 else -x)
    return total + 10 * first(n) + 100 * second(n)


@pytest.mark.parametrize(
    "function",
    [
        return_early,
        assign_in_one_branch_or_return,
        break_and_continue,
        loop_until_break,
        break_from_python_loop,
        reuse_a_temporary_with_another_dtype,
        combine_conditions,
        assign_members_in_a_callee,
        assign_through_closures,
    ],
)
def test_conversion_preserves_results(function):
    converted, inputs = tf.autograph.to_graph(function), range(-1, 7)
    expected = [function(n) for n in inputs]
    assert [converted(n) for n in inputs] == expected
    with tf.Graph().as_default(), tf.Session() as session:
        placeholder = tf.placeholder(tf.int32, [])
        result = converted(placeholder)
        assert [session.run(result, {placeholder: n}) for n in inputs] == expected


def test_enumerate_and_zip_iterate_over_rows():
    @tf.function
    def weigh_products(first, second):
        total = 0
        for index, (x, y) in enumerate(zip(first, second)):
            total += index * x * y
        return total

    with tf.Graph().as_default(), tf.Session() as session:
        assert session.run(weigh_products(tf.constant([1, 2, 3]), tf.constant([4, 5, 6, 7]))) == 46


def test_branches_of_different_structure_name_the_variable():
    def choose(flag):
        if flag:  # noqa: SIM108
            result = 1, 2
        else:
            result = 1
        return result

    with tf.Graph().as_default(), pytest.raises(ValueError, match="'result' differs"):
        tf.autograph.to_graph(choose)(tf.constant(True))
