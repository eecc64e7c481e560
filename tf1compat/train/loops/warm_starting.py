"""`tf.train.warm_start`: starting some variables from another model's checkpoint."""

import collections
import logging
from typing import Any

import numpy as np

from tf1compat import gfile, ops
from tf1compat.graph.defaults import GraphKeys, control_dependencies, get_collection
from tf1compat.train.saving.checkpoint_state import load_checkpoint, load_variable
from tf1compat.train.saving.initialising import init_from_checkpoint
from tf1compat.train.saving.saveables import op_list_to_dict, variable_parts

_log = logging.getLogger("tensorflow")


class VocabInfo(
    collections.namedtuple(
        "VocabInfo",
        "new_vocab new_vocab_size num_oov_buckets old_vocab old_vocab_size backup_initializer axis",
        defaults=(-1, None, 0),
    )
):
    """The vocabulary files that index one axis of a variable, now and in the checkpoint."""

    __slots__ = ()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if self.axis not in (0, 1):
            raise ValueError(f"A vocabulary indexes axis 0 or 1, not {self.axis}.")


def _selected(wanted: Any) -> dict[str, Any]:
    if wanted is None or isinstance(wanted, str):
        found = get_collection(GraphKeys.TRAINABLE_VARIABLES, wanted)
    elif isinstance(wanted, list) and all(isinstance(each, str) for each in wanted):
        found = [variable for scope in wanted for variable in get_collection(GraphKeys.GLOBAL_VARIABLES, scope)]
    elif isinstance(wanted, list) and all(isinstance(each, ops.Variable) for each in wanted):
        found = wanted
    else:
        raise ValueError(f"vars_to_warm_start is a pattern, a list of patterns or a list of variables, not {wanted!r}")
    return op_list_to_dict(list(dict.fromkeys(found)))


def _words(path: Any, size: int) -> list[bytes]:
    with gfile.GFile(path, "rb") as file:
        words = file.read().splitlines()
    if size > len(words):
        raise ValueError(f"The vocabulary {path} has {len(words)} lines, and {size} are asked for.")
    return words if size < 0 else words[:size]


def earlier_places(old_vocab: Any, old_size: int, new_vocab: Any, new_size: int) -> list[int]:
    """Return the line of the old vocabulary file that holds each word of the new one, or -1."""
    places = {word: place for place, word in enumerate(_words(old_vocab, old_size))}
    return [places.get(word, -1) for word in _words(new_vocab, new_size)]


def _remap(checkpoint: Any, key: str, variable: Any, info: VocabInfo) -> None:
    """Start each word's row or column from where the checkpoint has that word, and new words afresh."""
    old = np.moveaxis(load_variable(checkpoint, key), info.axis, 0)
    sources = earlier_places(info.old_vocab, info.old_vocab_size, info.new_vocab, info.new_vocab_size)
    index = np.array(sources + [-1] * info.num_oov_buckets)
    values = np.moveaxis(old[np.maximum(index, 0)], 0, info.axis)
    known = np.moveaxis(np.broadcast_to(index >= 0, (*old.shape[1:], len(index))), -1, info.axis)
    backup = info.backup_initializer or ops.zeros_initializer()
    for part in variable_parts(variable) or [variable]:
        shape, whole = part.shape.as_list(), part._save_slice_info
        if list(values.shape) != list(whole.full_shape if whole else shape):
            raise ValueError(f"{part!r} doesn't match '{key}', whose shape with the new vocabulary is {values.shape}")
        box = tuple(slice(start, start + size) for start, size in zip(whole.var_offset, shape)) if whole else ...
        with control_dependencies(None):
            fresh = backup(shape, dtype=part.dtype.base_dtype)
            part._initializer_op = ops.assign(part, ops.where(known[box], values[box], fresh)).op


def warm_start(
    ckpt_to_initialize_from: Any,
    vars_to_warm_start: Any = ".*",
    var_name_to_vocab_info: Any = None,
    var_name_to_prev_var_name: Any = None,
) -> None:
    """Make the initializers of the chosen variables read a checkpoint. None chooses those with a VocabInfo."""
    _log.info("Warm-starting from: %s", (ckpt_to_initialize_from,))
    vocabularies, old_names = var_name_to_vocab_info or {}, var_name_to_prev_var_name or {}
    chosen = _selected(vars_to_warm_start)
    if unused := sorted({*vocabularies, *old_names} - chosen.keys()):
        raise ValueError(f"{unused} have a vocabulary or an earlier name, but are not among {sorted(chosen)}.")
    reader = load_checkpoint(ckpt_to_initialize_from)
    plain: dict[str, list[Any]] = collections.defaultdict(list)
    for name, variable in chosen.items():
        key = reader.resolve_key(old_names.get(name) or name)
        if name in vocabularies:
            _remap(ckpt_to_initialize_from, key, variable, vocabularies[name])
        elif vars_to_warm_start:
            plain[key] += variable_parts(variable) or [variable]
    init_from_checkpoint(ckpt_to_initialize_from, plain)
    _log.info("Warm-started %d variables.", len(plain) + len(vocabularies))
