"""The one table of what other libraries have dropped since TF 1.15, and what now stands for each name.

Replacements are dotted paths, so nothing is imported until it is used. No row loosens a safety default.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Shim(NamedTuple):
    """What one module gets back."""

    names: Mapping[str, str] = {}  # attributes of the module, served if it lacks them
    methods: Mapping[str, str] = {}  # attributes of its classes, added if they lack them
    inherits_from: str = ""  # a module whose public names it used to re-export
    adjust: str = ""  # a function to call with the module
    moved_to: str | None = None  # for a module that is gone: where its names went ("" if only `names` are left)


_PACKAGE = "tf.launcher.shims"


def _map_names(source: str, names: str) -> dict[str, str]:
    """Read `name` and `old=new` words into replacements from `source`."""
    return {word.split("=")[0]: f"{source}.{word.split('=')[-1]}" for word in names.split()}


def _map_submodules(package: str, names: str) -> dict[str, Shim]:
    """Return the rows for submodules whose names are now only in `package`."""
    return {f"{package}.{name}": Shim(moved_to=package) for name in names.split()}


_NUMPY = (
    _map_names("builtins", "complex float int object str unicode=str")
    | _map_names(
        "numpy",
        "Inf=inf Infinity=inf infty=inf NAN=nan NaN=nan PINF=inf alltrue=all bool8=bool_ cfloat=complex128"
        " complex_=complex128 cumproduct=cumprod float_=float64 int0=intp longfloat=longdouble mat=asmatrix"
        " product=prod round_=round row_stack=vstack singlecomplex=complex64 sometrue=any string_=bytes_"
        " trapz=trapezoid uint0=uintp unicode_=str_ rank=ndim",
    )
    | _map_names("numpy.exceptions", "AxisError ComplexWarning RankWarning VisibleDeprecationWarning")
    | _map_names(f"{_PACKAGE}.old_numpy", "NINF NZERO PZERO asfarray asscalar cast find_common_type in1d msort sctypes")
    | {"alen": "builtins.len", "math": "math", "warnings": "warnings"}
)
_SCIPY_IMAGES = _map_names(f"{_PACKAGE}.old_images", "bytescale fromimage imread imresize imrotate imsave toimage")
_ABSL = Shim(adjust="tf.launcher.shims.old_python.let_programs_redefine_flags")
_METADATA = Shim(adjust="tf.launcher.distributions.register_with_importlib")

SHIMS: dict[str, Shim] = {
    "numpy": Shim(_NUMPY, adjust=f"{_PACKAGE}.old_numpy.adjust"),
    "numpy.lib": Shim(_map_names("numpy", "pad")),
    "scipy": Shim(_map_names("numpy.random", "rand randn"), inherits_from="numpy"),
    "scipy.integrate": Shim(
        _map_names("scipy.integrate", "cumtrapz=cumulative_trapezoid simps=simpson trapz=trapezoid")
    ),
    "scipy.interpolate": Shim(adjust=f"{_PACKAGE}.old_scipy.adjust_interpolate"),
    "scipy.linalg": Shim(
        _map_names("scipy.linalg", "pinv2=pinv") | _map_names("numpy", "kron tri tril triu"),
        adjust=f"{_PACKAGE}.old_scipy.adjust_linalg",
    ),
    "scipy.misc": Shim(
        _SCIPY_IMAGES | _map_names("scipy.special", "comb factorial factorial2 logsumexp"),
        moved_to="",
    ),
    "scipy.misc.pilutil": Shim(_SCIPY_IMAGES, moved_to=""),
    "scipy.ndimage": Shim({"imread": _SCIPY_IMAGES["imread"]}),
    **_map_submodules("scipy.ndimage", "filters interpolation measurements morphology"),
    "scipy.signal": Shim(
        _map_names(
            "scipy.signal.windows",
            "bartlett blackman blackmanharris boxcar cosine gaussian hamming hann hanning=hann kaiser triang tukey",
        )
    ),
    "scipy.sparse": Shim(adjust=f"{_PACKAGE}.old_scipy.adjust_sparse"),
    "scipy.sparse.linalg": Shim(adjust=f"{_PACKAGE}.old_scipy.adjust_sparse_linalg"),
    **_map_submodules("scipy.sparse.linalg", "eigen eigen.arpack eigen.arpack.arpack"),
    "scipy.spatial.distance": Shim(adjust=f"{_PACKAGE}.old_scipy.adjust_distance"),
    "scipy.stats": Shim(
        _map_names(f"{_PACKAGE}.old_scipy", "binom_test itemfreq") | {"chisqprob": "scipy.stats.chi2.sf"},
        adjust=f"{_PACKAGE}.old_scipy.adjust_stats",
    ),
    "sklearn.cluster": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_cluster"),
    "sklearn.cross_validation": Shim(
        _map_names("sklearn.model_selection", "cross_val_predict cross_val_score train_test_split")
        | _map_names(
            f"{_PACKAGE}.old_cross_validation", "KFold LeaveOneOut ShuffleSplit StratifiedKFold StratifiedShuffleSplit"
        ),
        moved_to="",
    ),
    "sklearn.externals.joblib": Shim(moved_to="joblib"),
    "sklearn.externals.six": Shim(moved_to="six"),
    "sklearn.externals.six.moves": Shim(moved_to="six.moves"),
    "sklearn.feature_extraction": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_feature_extraction"),
    "sklearn.grid_search": Shim(moved_to="sklearn.model_selection"),
    "sklearn.learning_curve": Shim(moved_to="sklearn.model_selection"),
    "sklearn.linear_model": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_linear_model"),
    "sklearn.manifold": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_manifold"),
    "sklearn.metrics": Shim(
        _map_names(f"{_PACKAGE}.old_sklearn", "jaccard_similarity_score")
        | _map_names("sklearn.metrics", "calinski_harabaz_score=calinski_harabasz_score"),
        adjust=f"{_PACKAGE}.old_sklearn.adjust_metrics",
    ),
    "sklearn.model_selection": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_model_selection"),
    "sklearn.preprocessing": Shim(
        _map_names(f"{_PACKAGE}.old_sklearn", "Imputer=create_imputer"),
        adjust=f"{_PACKAGE}.old_sklearn.adjust_preprocessing",
    ),
    "sklearn.utils._param_validation": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_parameter_validation"),
    "sklearn.utils.class_weight": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_class_weight"),
    "sklearn.utils.linear_assignment_": Shim(_map_names(f"{_PACKAGE}.old_sklearn", "linear_assignment"), moved_to=""),
    "sklearn.utils.validation": Shim(adjust=f"{_PACKAGE}.old_sklearn.adjust_validation"),
    **_map_submodules("sklearn.cluster", "k_means_"),
    **_map_submodules("sklearn.datasets", "base samples_generator"),
    **_map_submodules("sklearn.decomposition", "pca"),
    **_map_submodules("sklearn.linear_model", "logistic"),
    **_map_submodules("sklearn.manifold", "t_sne"),
    **_map_submodules("sklearn.metrics", "classification ranking regression scorer"),
    **_map_submodules("sklearn.neighbors", "kde"),
    **_map_submodules("sklearn.preprocessing", "data label"),
    "PIL": Shim({"PILLOW_VERSION": "PIL.__version__"}),
    "PIL.Image": Shim(
        _map_names("PIL.Image", "ANTIALIAS=LANCZOS CUBIC=BICUBIC LINEAR=BILINEAR fromstring=frombytes"),
        adjust=f"{_PACKAGE}.old_pillow.adjust_image",
    ),
    "PIL.ImageDraw": Shim(adjust=f"{_PACKAGE}.old_pillow.adjust_draw"),
    "PIL.ImageFont": Shim(adjust=f"{_PACKAGE}.old_pillow.adjust_font"),
    "matplotlib": Shim(adjust=f"{_PACKAGE}.old_plots.accept_old_settings"),
    "matplotlib.backends.backend_agg": Shim(
        methods={"FigureCanvasAgg.tostring_rgb": f"{_PACKAGE}.old_plots.tostring_rgb"}
    ),
    "matplotlib.cm": Shim(
        _map_names("matplotlib.pyplot", "get_cmap spectral=cm.nipy_spectral")
        | _map_names(f"{_PACKAGE}.old_plots", "register_cmap")
    ),
    "matplotlib.figure": Shim(adjust=f"{_PACKAGE}.old_plots.adjust_figure"),
    "matplotlib.mlab": Shim({"normpdf": "scipy.stats.norm.pdf"}),
    "matplotlib.pyplot": Shim(
        _map_names(f"{_PACKAGE}.old_plots", "hold register_cmap"), adjust=f"{_PACKAGE}.old_plots.adjust_pyplot"
    ),
    "mpl_toolkits.mplot3d": Shim(adjust=f"{_PACKAGE}.old_plots.adjust_3d_axes"),
    "pandas": Shim(adjust=f"{_PACKAGE}.old_pandas.adjust"),
    "pandas.io.json": Shim(_map_names("pandas", "json_normalize")),
    "pandas.tools": Shim(moved_to=""),
    "pandas.tools.plotting": Shim(moved_to="pandas.plotting"),
    "pandas.util.testing": Shim(moved_to="pandas.testing"),
    "networkx": Shim(adjust=f"{_PACKAGE}.old_networkx.adjust"),
    "h5py": Shim(adjust=f"{_PACKAGE}.old_h5py.adjust"),
    "yaml": Shim(adjust=f"{_PACKAGE}.old_python.adjust_yaml"),
    "absl.flags": _ABSL,
    "absl.logging": _ABSL,
    "absl.app": _ABSL,
    "argparse": Shim(adjust=f"{_PACKAGE}.old_python.adjust_argparse"),
    "base64": Shim(_map_names("base64", "decodestring=decodebytes encodestring=encodebytes")),
    "cgi": Shim(
        _map_names(f"{_PACKAGE}.old_python", "escape=escape_html") | _map_names("urllib.parse", "parse_qs parse_qsl"),
        moved_to="",
    ),
    "collections": Shim(
        _map_names(
            "collections.abc",
            "Callable Collection Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping"
            " MappingView MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView",
        )
    ),
    "configparser": Shim(adjust=f"{_PACKAGE}.old_python.adjust_configparser"),
    "distutils": Shim(moved_to=""),
    "distutils.dir_util": Shim(_map_names(f"{_PACKAGE}.old_distutils", "copy_tree mkpath remove_tree"), moved_to=""),
    "distutils.file_util": Shim(_map_names(f"{_PACKAGE}.old_distutils", "copy_file"), moved_to=""),
    "distutils.spawn": Shim(_map_names(f"{_PACKAGE}.old_distutils", "find_executable"), moved_to=""),
    "distutils.sysconfig": Shim(moved_to="sysconfig"),
    "distutils.util": Shim(
        _map_names(f"{_PACKAGE}.old_distutils", "strtobool") | _map_names("sysconfig", "get_platform"), moved_to=""
    ),
    "distutils.version": Shim(
        _map_names(f"{_PACKAGE}.old_distutils", "LooseVersion StrictVersion=LooseVersion"), moved_to=""
    ),
    "fractions": Shim({"gcd": "math.gcd"}),
    "html.parser": Shim(adjust=f"{_PACKAGE}.old_python.adjust_html_parser"),
    "imghdr": Shim(_map_names(f"{_PACKAGE}.old_pillow", "what=detect_image_format"), moved_to=""),
    "imp": Shim(moved_to=f"{_PACKAGE}.old_imp"),
    "importlib.metadata": _METADATA,
    "importlib_metadata": _METADATA,
    "inspect": Shim(_map_names("tf.internals.util.tf_inspect", "getargspec")),
    "json": Shim(adjust=f"{_PACKAGE}.old_python.adjust_json"),
    **{
        f"lib2to3{name}": Shim(moved_to=f"fissix{name}")
        for name in ("", ".fixer_util", ".pgen2", ".pgen2.parse", ".pgen2.tokenize", ".refactor")
    },
    "multiprocessing": Shim(adjust=f"{_PACKAGE}.processes.fork_by_default"),
    "multiprocessing.forkserver": Shim(adjust=f"{_PACKAGE}.processes.preload_nothing"),
    "multiprocessing.spawn": Shim(adjust=f"{_PACKAGE}.processes.install_in_children"),
    "pipes": Shim(_map_names("shlex", "quote"), moved_to=""),
    "pkg_resources": Shim(
        adjust="tf.launcher.distributions.register_with_pkg_resources", moved_to=f"{_PACKAGE}.old_pkg_resources"
    ),
    "pkgutil": Shim(_map_names(f"{_PACKAGE}.old_imp", "find_loader get_loader=find_loader")),
    "skimage.transform": Shim(adjust=f"{_PACKAGE}.old_skimage.adjust_transform"),
    "random": Shim(adjust=f"{_PACKAGE}.old_python.adjust_random"),
    "re": Shim({"_pattern_type": "re.Pattern"}),
    "threading": Shim(methods={"Thread.isAlive": "threading.Thread.is_alive"}),
    "time": Shim({"clock": "time.process_time"}),
    "unittest.case": Shim(
        methods={
            f"TestCase.{old}": new
            for old, new in _map_names(
                "unittest.case.TestCase",
                "assertAlmostEquals=assertAlmostEqual assertEquals=assertEqual assertNotEquals=assertNotEqual"
                " assertRaisesRegexp=assertRaisesRegex assertRegexpMatches=assertRegex assert_=assertTrue",
            ).items()
        }
    ),
}
