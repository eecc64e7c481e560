"""HParams accepts and refuses what TF 1.15's does."""

import copy
import pickle

import pytest

from tf1compat.contrib.training import HParams, parse_values


@pytest.fixture
def hparams():
    return HParams(i=1, f=1.0, s="a", b=True, l=[1, 2], n=None)


def test_parsing_keeps_types(hparams):
    hparams.parse("i=2, f=3,s=x y,b=false,l=[3, 4]")
    assert repr(hparams) == "HParams([('b', False), ('f', 3.0), ('i', 2), ('l', [3, 4]), ('n', None), ('s', 'x y')])"
    assert parse_values("a[1]=2,b=1", {"a": int}, ignore_unknown=True) == {"a": {1: 2}}


@pytest.mark.parametrize("text", ["i=1.5", "z=1", "i=1,i=2", "i=[1]", "l=1", "l[0]=5", "b=x", "i"])
def test_bad_text_is_refused(hparams, text):
    with pytest.raises(ValueError, match=r"hyperparameter|name=value"):
        hparams.parse(text)


@pytest.mark.parametrize(("name", "value"), [("i", 1.0), ("f", "1"), ("f", True), ("b", 1), ("s", None)])
def test_a_value_of_another_type_is_refused(hparams, name, value):
    with pytest.raises(ValueError, match="is of type"):
        hparams.set_hparam(name, value)


def test_round_trips(hparams):
    text = hparams.to_json(sort_keys=True)
    assert text == '{"b": true, "f": 1.0, "i": 1, "l": [1, 2], "n": null, "s": "a"}'
    changed = copy.deepcopy(hparams).override_from_dict({"i": 5, "n": "any"})
    assert changed.parse_json(text).values() == pickle.loads(pickle.dumps(hparams)).values() == hparams.values()


def test_adding_and_removing(hparams):
    with pytest.raises(ValueError, match="taken"):
        hparams.add_hparam("parse", 1)
    hparams.del_hparam("i")
    assert ("i" in hparams, hparams.get("i", 4), hparams.get("f", 2)) == (False, 4, 1.0)
