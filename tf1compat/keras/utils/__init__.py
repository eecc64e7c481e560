"""`tf.keras.utils`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.downloading import get_file
    from tf1compat.keras.engine.functional import get_source_inputs
    from tf1compat.keras.engine.summary import print_summary
    from tf1compat.keras.utils.custom_objects import (
        CustomObjectScope,
        custom_object_scope,
        deserialize_keras_object,
        get_custom_objects,
        serialize_keras_object,
    )
    from tf1compat.keras.utils.enqueuers import GeneratorEnqueuer, OrderedEnqueuer, Sequence, SequenceEnqueuer
    from tf1compat.keras.utils.hdf5_matrix import HDF5Matrix
    from tf1compat.keras.utils.model_plots import model_to_dot, plot_model
    from tf1compat.keras.utils.model_transforms import convert_all_kernels_in_model, multi_gpu_model
    from tf1compat.keras.utils.np_utils import normalize, to_categorical
    from tf1compat.keras.utils.progress_bar import Progbar

__getattr__, __dir__ = lazy(__name__)
