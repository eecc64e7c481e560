"""What other libraries removed works again under the launcher."""

import numpy as np
import pytest

from tf1compat.launcher.shims import old_images


def test_numpy_and_the_standard_library(printed):
    source = """
        import collections, numpy as np
        from numpy import *
        from distutils.version import LooseVersion
        from tf1compat.launcher.shims.installation import used_shims
        print(np.zeros(1, np.float).dtype, np.asscalar(np.ones(1, np.int)), np.product([2, 3]), mat([1]).shape)
        data = np.fromstring(np.arange(3, dtype=np.uint8).tostring(), np.uint8)
        data[0] = 7
        print(data, np.fromstring("1 2", sep=" "), np.reshape(data, newshape=(3, 1)).shape)
        print("%.1f" % np.ones((1, 1)), int(np.array([4])), np.vstack(x for x in [[1], [2]]).shape, data.ptp())
        np.set_printoptions(threshold=np.nan)
        print("..." in str(np.arange(2000)), LooseVersion("1.15.5") >= LooseVersion("1.3"), collections.Mapping)
        np.save("objects", np.array([{}]))
        for refused in [lambda: np.load("objects.npy"), lambda: float(data), lambda: np.nothing]:
            try:
                refused()
            except Exception as error:
                print(type(error).__name__)
        print("numpy.float" in used_shims, "numpy.unicode_" in used_shims)
    """
    assert printed(source) == [
        "float64 1 6 (1, 1)",
        "[7 1 2] [1. 2.] (3, 1)",
        "1.0 4 (2, 1) 6",
        "False True <class 'collections.abc.Mapping'>",
        "ValueError",
        "TypeError",
        "AttributeError",
        "True False",
    ]


def test_uneven_lists_become_objects_for_the_program_only(printed):
    source = """
        import numpy as np, tensorflow as tf
        print(np.array([[1, 2], [3]]), np.asarray([np.ones(2), 0, True]).shape, np.array([1], copy=False))
        for refused in [lambda: np.array([[1], []], float), lambda: tf.constant([[1], []])]:
            try:
                refused()
            except ValueError:
                print("refused")
    """
    assert printed(source) == ["[list([1, 2]) list([3])] (3,) [1]", *["refused"] * 2]


def test_scientific_libraries(printed):
    source = """
        import importlib, importlib.util, matplotlib
        matplotlib.use("Agg", warn=False)
        matplotlib.rcParams.update({"pgf.preamble": ["a", "b"], "text.latex.unicode": True})
        import matplotlib.pyplot as plt, scipy.misc
        from mpl_toolkits.mplot3d import Axes3D
        from PIL import Image
        from scipy.sparse.linalg.eigen.arpack import eigsh
        from sklearn.cross_validation import train_test_split
        from sklearn.externals import joblib
        plt.style.use("seaborn-white")
        print(repr(matplotlib.rcParams["pgf.preamble"]), plt.hist([0, 4], 1, normed=True)[0])
        print(plt.figure().gca(projection="3d").name, len(Axes3D(plt.figure()).figure.axes))
        print(len(plt.figure().add_subplot(projection="3d").figure.axes), scipy.sparse.eye(1).A)
        plt.subplot("211").lines.remove(plt.plot([1])[0])
        plt.tick_params(labelbottom="off")
        print(len(plt.gca().lines), plt.gca().xaxis.get_major_ticks()[0].label.get_visible())
        print(Image.ANTIALIAS == Image.LANCZOS, scipy.misc.imresize.__name__, joblib.dump.__name__)

        from tf1compat.launcher.shims.table import SHIMS
        for name, shim in SHIMS.items():
            if importlib.util.find_spec(name.partition(".")[0]):
                module = importlib.import_module(name)
                for attribute in shim.names:
                    getattr(module, attribute)
    """
    assert printed(source) == ["'a\\nb' [0.25]", "3d 1", "1 [[1.]]", "0 False", "True imresize dump"]


@pytest.mark.parametrize("first", ["from absl import flags", "import absl.app; from absl import flags"])
def test_a_flag_may_take_a_name_of_absls(printed, first):
    source = f"""
        {first}
        flags.DEFINE_string("log_dir", "mine", "")
        import tensorflow as tf
        tf.flags.DEFINE_integer("pdb_code", 1, "")
        tf.app.run(lambda _: print(tf.flags.FLAGS.log_dir))
    """
    assert printed(source) == ["mine"]


# The expected values are SciPy 1.2's.
def test_floats_are_stretched_to_bytes():
    assert old_images.bytescale(np.array([1.0, 2, 5])).tolist() == [0, 64, 255]
    resized = old_images.imresize(np.array([[0, 0.1], [0.2, 0.4]]), (2, 4))
    assert resized.tolist() == [[0, 16, 48, 64], [128, 160, 223, 255]]


def test_sizes_may_be_fractions_or_percentages():
    image = np.zeros((10, 20, 3), np.uint8)
    assert old_images.imresize(image, 0.5).shape == old_images.imresize(image, 50).shape == (5, 10, 3)


def test_bytes_survive_saving_and_reading(tmp_path):
    image = np.arange(50, 95, dtype=np.uint8).reshape(3, 5, 3)
    old_images.imsave(tmp_path / "a.png", image)
    np.testing.assert_array_equal(old_images.imread(tmp_path / "a.png"), image)
    grey = old_images.imread(tmp_path / "a.png", flatten=True)
    np.testing.assert_allclose(grey, image @ [0.299, 0.587, 0.114], rtol=1e-6)
    with pytest.raises(ValueError, match="not an image"):
        old_images.toimage(np.zeros((5, 5, 2)))


def test_modern_libraries_get_current_behavior(printed, tmp_path):
    probe = """if True:
        import pandas, random, scipy.stats, yaml
        frame = pandas.DataFrame({"a": [1]})
        column = frame["a"]
        column[0] = 2
        print(frame.a[0], scipy.stats.mode([1]).mode.shape, pandas.get_dummies(["x"]).x.dtype)
        for call in (lambda: random.sample({1}, 1), lambda: yaml.load("[1]"), lambda: yaml.load("!!python/name:id")):
            try:
                print(call())
            except Exception as error:
                print(type(error).__name__)
    """
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/modern.py").write_text(probe)
    (tmp_path / "legacy.py").write_text(probe)
    assert printed("import sys; sys.path.append('site-packages'); import modern, legacy") == [
        *("1 () bool", "TypeError", "TypeError", "TypeError"),
        *("2 (1,) uint8", "[1]", "[1]", "ConstructorError"),
    ]
