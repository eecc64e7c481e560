"""Writes an Estimator's prediction graph and a checkpoint as a SavedModel."""

import itertools
import logging
import os
import shutil
import tempfile
import time
from typing import Any

from tf1compat import gfile, saved_model, train
from tf1compat.graph import errors
from tf1compat.graph.defaults import GraphKeys, get_collection
from tf1compat.runtime.session import Session

_log = logging.getLogger("tensorflow")


def _signatures(receiver: Any, outputs: dict[str, Any]) -> dict[str, Any]:
    """Return a signature for each pair of input and output that can be served."""
    inputs = {f"{name}:": tensors for name, tensors in (receiver.receiver_tensors_alternatives or {}).items()}
    found = {}
    for (prefix, tensors), (key, output) in itertools.product(
        {"": receiver.receiver_tensors, **inputs}.items(), outputs.items()
    ):
        try:
            found[prefix + key] = output.as_signature_def(tensors)
        except ValueError as error:
            _log.info("The signature '%s' is left out of the export: %s", prefix + key, error)
    if saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY not in found:
        _log.warning("Export includes no default signature!")
    return found


def write_saved_model(
    base: Any, receiver: Any, spec: Any, checkpoint: Any, extras: dict[str, Any], as_text: bool, strip: bool
) -> bytes:
    """Export the default graph into a folder of `base`, which gets its name only when it is complete."""
    base, scaffold = os.fsdecode(base), spec.scaffold
    main_op = train.Scaffold.default_local_init_op() if scaffold.local_init_op is None else scaffold.local_init_op
    saver = scaffold.saver or train.Saver(sharded=True)
    gfile.MakeDirs(base)
    with tempfile.TemporaryDirectory(prefix="temp-", dir=base) as scratch, Session() as session:
        try:
            saver.restore(session, checkpoint)
        except errors.NotFoundError as error:
            raise ValueError(f"The checkpoint lacks a variable of the prediction graph: {error.message}") from None
        draft = os.path.join(scratch, "model")
        builder = saved_model.Builder(draft)
        builder.add_meta_graph_and_variables(
            session,
            [saved_model.SERVING],
            _signatures(receiver, spec.export_outputs),
            get_collection(GraphKeys.ASSET_FILEPATHS),
            clear_devices=True,
            main_op=main_op,
            strip_default_attrs=strip,
            saver=saver,
        )
        written = os.path.basename(os.fsdecode(builder.save(as_text)))
        for name, source in extras.items():
            target = os.path.join(draft, "assets.extra", os.fsdecode(name))
            gfile.MakeDirs(os.path.dirname(target))
            gfile.Copy(source, target)
        # A later export must have a greater number, even within the same second.
        number = max([int(time.time()), *(int(name) + 1 for name in os.listdir(base) if name.isdecimal())])
        final = shutil.move(draft, os.path.join(base, str(number)))
    _log.info("SavedModel written to: %s", os.path.join(final, written))
    return os.fsencode(final)
