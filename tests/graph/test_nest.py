"""Structures are taken apart to a given depth, and by path."""

import collections

import pytest

from tf1compat.graph import nest

Pair = collections.namedtuple("Pair", "left right")


def test_a_shallow_structure_stops_the_walk():
    assert nest.flatten_up_to([0, {"a": 0}], [[1, 2], {"a": (3,)}]) == [[1, 2], (3,)]
    assert nest.map_structure_up_to(Pair(0, 0), sum, Pair([1, 2], [3])) == Pair(3, 3)


@pytest.mark.parametrize(("deep", "error"), [(1, TypeError), ((1, 2), TypeError), ([1], ValueError)])
def test_a_structure_that_is_not_deeper_is_refused(deep, error):
    with pytest.raises(error):
        nest.flatten_up_to([0, 0], deep)


def test_paths_name_keys_fields_and_positions():
    structure = {"b": [1], "a": Pair(2, 3)}
    assert nest.flatten_with_joined_string_paths(structure) == [("a/left", 2), ("a/right", 3), ("b/0", 1)]


def test_a_traversal_is_cut_where_the_function_says():
    def choose(part):
        return Pair(False, True) if isinstance(part, Pair) else not isinstance(part, dict)

    assert nest.get_traverse_shallow_structure(choose, [Pair([1], [2]), {"a": 3}]) == [Pair(False, [True]), False]
