"""Lowering gives the expected printed Program, instructions are immutable, and the verifier rejects invalid ones."""

import dataclasses
import textwrap

import pytest

import tf1compat as tf
from tf1compat.runtime.ir.printer import format_program
from tf1compat.runtime.ir.verifier import VerificationError, verify_program
from tf1compat.runtime.passes.lowering import lower_graph


def assert_listing(program, expected):
    verify_program(program)
    assert format_program(program) == textwrap.dedent(expected).strip()


def test_a_branch_becomes_guards_and_identities_disappear():
    flag, x = tf.placeholder(tf.bool, []), tf.placeholder(tf.float32, [2])
    result = tf.cond(flag, lambda: tf.exp(tf.identity(x)), lambda: -x)
    assert_listing(
        lower_graph([result], [], [flag, x])[0],
        """
        program(%0, %1) -> (%4):
          #0: %2 = Call Exp(%1) if %0
          #1: %3 = Call Neg(%1) if not %0
          %4, %5 = Merge(%3 if not %0, %2 if %0) after #1, #0
        """,
    )


def test_a_variable_is_read_before_the_update_and_again_for_the_fetch():
    weights = tf.Variable(1.0, name="weights")
    update = tf.assign(weights, tf.square(weights))
    assert_listing(
        lower_graph([update], [], [])[0],
        """
        program() -> (%2):
          %0 = ReadVariable(@weights)
          #0: %1 = Call Square(%0)
          UpdateVariable Assign(@weights, %1) after #0
          %2 = ReadVariable(@weights)
        """,
    )


def lower_loop():
    x, limit = tf.placeholder(tf.float32, []), tf.placeholder(tf.float32, [])
    return lower_graph([tf.while_loop(lambda v: v < limit, tf.exp, [x])], [], [x, limit])[0]


def test_a_loop_becomes_one_instruction_with_two_blocks():
    assert_listing(
        lower_loop(),
        """
        program(%0, %1) -> (%5):
          %5 = While(%0, %1)
            condition(%2) -> %3:
              #0: %3 = Call Less(%2, %1)
            body -> %4:
              %4 = Call Exp(%2) after #0
        """,
    )


def test_an_instruction_is_immutable_and_its_copy_keeps_its_id():
    (loop,) = lower_loop().instructions
    with pytest.raises(dataclasses.FrozenInstanceError):
        loop.guard = ((0, True),)
    assert dataclasses.replace(loop, guard=((0, True),)).id == loop.id


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda first, second: (second, first), "uses %1, which is not defined before it"),
        (lambda first, second: (first,), "output list uses %2"),
        (lambda first, second: (first, first, second), "has the id of an earlier instruction"),
        (lambda first, second: (first, dataclasses.replace(second, outputs=(1,))), "defines %1 a second time"),
        (lambda first, second: (first, dataclasses.replace(second, outputs=(9,))), "not in the value table"),
        (lambda first, second: (dataclasses.replace(first, control_inputs=(second.id,)), second), "does not precede"),
    ],
)
def test_the_verifier_rejects_an_invalid_program(edit, message):
    x = tf.placeholder(tf.float32, [])
    program, _ = lower_graph([tf.exp(-x)], [], [x])
    with pytest.raises(VerificationError, match=message):
        verify_program(program._replace(instructions=edit(*program.instructions)))


def test_the_verifier_looks_inside_loops():
    program = lower_loop()
    (loop,) = program.instructions
    swapped = dataclasses.replace(loop, condition=loop.body, body=loop.condition)
    with pytest.raises(VerificationError, match="control input that does not precede it"):
        verify_program(program._replace(instructions=(swapped,)))
