"""`tf.saved_model.builder`: writes a SavedModel."""

import filecmp
import itertools
import os
import shutil
from collections.abc import Iterable
from typing import Any

from tf1compat.formats import files, messages
from tf1compat.formats.message_file import write_message
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, add_to_collection, get_collection
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.saved_model import constants, signature_constants, tag_constants
from tf1compat.saved_model.signature_def_utils import predict_signature_def
from tf1compat.train.saving.saver import Saver
from tf1compat.train.saving.stored_collections import pack_any


def _check_signatures(signatures: dict[str, Any]) -> None:
    for key, signature in signatures.items():
        for name, info in [*signature.inputs.items(), *signature.outputs.items()]:
            if info.WhichOneof("encoding") is None or info.dtype == messages.DT_INVALID:
                raise AssertionError(f"In signature '{key}', the TensorInfo '{name}' lacks a name or a dtype")


def _set_main_op(main_op: Any) -> None:
    if not isinstance(main_op, Operation):
        raise TypeError(f"main_op must be an Operation, not {main_op!r}")
    if get_collection(constants.MAIN_OP_KEY) or get_collection(constants.LEGACY_INIT_OP_KEY):
        raise ValueError("This graph has a main op already")
    add_to_collection(constants.MAIN_OP_KEY, main_op)


def _asset_path(tensor: Any) -> str:
    if not isinstance(tensor, Tensor) or tensor.op.type != "Const" or tensor.dtype != dtypes.string:
        raise TypeError(f"An asset is a string constant that holds a file's name, not {tensor!r}")
    value = tensor.op.attrs["value"]
    if value.size != 1:
        raise TypeError(f"The asset '{tensor.name}' must hold one file name")
    return os.fsdecode(value.item())


class SavedModelBuilder:
    """Gathers meta graphs that share one set of variables, and writes them as a SavedModel."""

    def __init__(self, export_dir: Any) -> None:
        self._directory = files.to_local_path(export_dir)
        files.make_directories(self._directory)
        if os.listdir(self._directory):
            raise AssertionError(f"The export directory {self._directory} is not empty: choose a new one")
        self._model = messages.SavedModel(saved_model_schema_version=constants.SAVED_MODEL_SCHEMA_VERSION)
        self._has_variables = False

    def _copy_asset(self, source: str) -> str:
        """Copy a file in, and return its name there, which is numbered if another file has taken it."""
        folder, base = os.path.join(self._directory, constants.ASSETS_DIRECTORY), os.path.basename(source)
        files.make_directories(folder)
        names = itertools.chain([base], (f"{base}_{number}" for number in itertools.count(1)))
        with files.tf_errors(source):
            while os.path.exists(target := os.path.join(folder, next(names))):
                if filecmp.cmp(source, target, shallow=False):
                    break
            else:
                shutil.copyfile(source, target)
        return os.path.basename(target)

    def _prepare(self, signatures: Any, assets: Any, main_op: Any, saver: Any) -> Saver:
        _check_signatures(signatures or {})
        for tensor in assets or ():
            name = self._copy_asset(_asset_path(tensor))
            asset = messages.AssetFileDef(filename=name, tensor_info={"name": tensor.name})
            add_to_collection(constants.ASSETS_KEY, pack_any(asset))
        if main_op is not None:
            _set_main_op(main_op)
        return saver or Saver(sharded=True, allow_empty=True)

    def _add(self, saver: Saver, tags: Iterable[str], signatures: Any, **options: Any) -> None:
        meta_graph = saver.export_meta_graph(**options)
        meta_graph.meta_info_def.tags.extend(tags)
        meta_graph.MergeFrom(messages.MetaGraphDef(signature_def=signatures))
        self._model.meta_graphs.append(meta_graph)

    def add_meta_graph_and_variables(
        self,
        sess: Any,
        tags: Iterable[str],
        signature_def_map: Any = None,
        assets_collection: Any = None,
        legacy_init_op: Any = None,
        clear_devices: bool = False,
        main_op: Any = None,
        strip_default_attrs: bool = False,
        saver: Any = None,
    ) -> None:
        """Add the default graph and write the session's variables. This comes first, and once."""
        if self._has_variables:
            raise AssertionError("The variables are saved already: add further graphs with add_meta_graph")
        saver = self._prepare(signature_def_map, assets_collection, main_op or legacy_init_op, saver)
        folder = os.path.join(self._directory, constants.VARIABLES_DIRECTORY)
        files.make_directories(folder)
        saver.save(sess, os.path.join(folder, constants.VARIABLES_FILENAME), write_meta_graph=False, write_state=False)
        self._add(saver, tags, signature_def_map, clear_devices=clear_devices, strip_default_attrs=strip_default_attrs)
        self._has_variables = True

    def add_meta_graph(
        self,
        tags: Iterable[str],
        signature_def_map: Any = None,
        assets_collection: Any = None,
        legacy_init_op: Any = None,
        clear_devices: bool = False,
        main_op: Any = None,
        strip_default_attrs: bool = False,
        saver: Any = None,
    ) -> None:
        """Add the default graph, which uses the variables that are saved already."""
        if not self._has_variables:
            raise AssertionError("Call add_meta_graph_and_variables first")
        saver = self._prepare(signature_def_map, assets_collection, main_op or legacy_init_op, saver)
        self._add(saver, tags, signature_def_map, clear_devices=clear_devices, strip_default_attrs=strip_default_attrs)

    def save(self, as_text: bool = False) -> bytes:
        """Write the file that completes the SavedModel, and return its path."""
        name = constants.SAVED_MODEL_FILENAME_PBTXT if as_text else constants.SAVED_MODEL_FILENAME_PB
        path = os.path.join(self._directory, name)
        write_message(path, self._model, as_text)
        return os.fsencode(path)


def simple_save(session: Any, export_dir: Any, inputs: Any, outputs: Any, legacy_init_op: Any = None) -> None:
    """Write a SavedModel for serving, with one prediction signature."""
    signatures = {signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: predict_signature_def(inputs, outputs)}
    builder = SavedModelBuilder(export_dir)
    with session.graph.as_default():
        assets = get_collection(GraphKeys.ASSET_FILEPATHS)
        builder.add_meta_graph_and_variables(
            session, [tag_constants.SERVING], signatures, assets, legacy_init_op, clear_devices=True
        )
    builder.save()
