"""Matplotlib's old settings, style names and calls."""

import functools
import operator
from types import ModuleType
from typing import Any

import numpy as np

from tf1compat.launcher.shims.patching import Function, adapt, add_missing, convert_argument, rename_keywords

_PREAMBLES = ("pgf.preamble", "text.latex.preamble")
_DROPPED_SETTINGS = ("axes.hold", "savefig.frameon", "text.latex.preview", "text.latex.unicode", "verbose.level")
_RENAMED_SETTINGS = {"text.fontsize": "font.size", "axes.color_cycle": "axes.prop_cycle"}
_SWITCH_VALUES = {"on": True, "off": False}


def accept_old_settings(matplotlib: ModuleType) -> None:
    """Let `rcParams` take the keys and values that it used to."""
    store = matplotlib.RcParams.__setitem__

    @functools.wraps(store)
    def set_item(settings: Any, key: str, value: Any) -> None:
        if key in _PREAMBLES and isinstance(value, list | tuple):
            value = "\n".join(value)
        elif key == "axes.color_cycle":
            value = matplotlib.cycler(color=value)
        if key not in _DROPPED_SETTINGS:
            store(settings, _RENAMED_SETTINGS.get(key, key), value)

    matplotlib.RcParams.__setitem__ = set_item
    adapt(matplotlib, "use", rename_keywords(warn=None))


def hold(*arguments: Any) -> None:
    """Accept a request to keep earlier plots, which is now always so."""
    if arguments and arguments[-1] is False:
        raise NotImplementedError("hold(False) is gone from matplotlib: clear the axes with cla() instead")


def set_window_title(canvas: Any, title: str) -> None:
    """Name the canvas's window, if it has one."""
    if canvas.manager is not None:
        canvas.manager.set_window_title(title)


def tostring_rgb(canvas: Any) -> bytes:
    """Return the drawn pixels without their alpha."""
    return np.asarray(canvas.buffer_rgba())[..., :3].tobytes()


def register_cmap(name: str | None = None, cmap: Any = None) -> None:
    """Add a colormap to the registry."""
    import matplotlib

    matplotlib.colormaps.register(cmap, name=name, force=True)


def _get_current_axes(original: Function, figure: Any, **options: Any) -> Any:
    if options and (not figure.axes or original(figure).name != options.get("projection")):
        return figure.add_subplot(**options)
    return original(figure)


def _create_3d_axes(original: Function, axes: Any, fig: Any, *args: Any, **kwargs: Any) -> None:
    should_add = kwargs.pop("auto_add_to_figure", True)
    original(axes, fig, *args, **kwargs)
    if should_add:
        fig.add_axes(axes)


def _convert_grid_position(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Accept `subplot("211")`, and the floats of `subplot(count / 2, 2, index)`."""
    return original(*(int(each) if isinstance(each, str | float | np.floating) else each for each in args), **kwargs)


def _convert_switches(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Read "on" and "off" as booleans. As strings, both are now true."""

    def convert(value: Any) -> Any:
        return _SWITCH_VALUES.get(value, value) if isinstance(value, str) else value

    return original(*map(convert, args), **{name: convert(value) for name, value in kwargs.items()})


def _add_colorbar(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Take the space from the current axes for a mappable that has none."""
    from matplotlib import pyplot

    mappable = next((each for each in (*args, kwargs.get("mappable")) if hasattr(each, "get_cmap")), None)
    if (
        mappable is not None
        and not hasattr(mappable, "axes")
        and args[-1:] in ((), (mappable,))
        and "cax" not in kwargs
    ):
        kwargs.setdefault("ax", pyplot.gca())
    return original(*args, **kwargs)


def _convert_angle(angle: Any) -> Any:
    return float(angle) if isinstance(angle, str) and angle not in ("horizontal", "vertical") else angle


def _pop_artist(artists: Any, index: int = -1) -> Any:
    artist = artists[index]
    artist.remove()
    return artist


def _adapt_plotting_functions(owner: object) -> None:
    """Patch the names that `Axes` and `pyplot` share."""
    adapt(owner, "hist hist2d", rename_keywords(normed="density"))
    adapt(owner, "annotate", rename_keywords(s="text"))
    adapt(owner, "bar", rename_keywords(left="x"))
    adapt(owner, "boxplot", rename_keywords(labels="tick_labels"))
    adapt(owner, "stem", rename_keywords(use_line_collection=None))
    adapt(owner, "grid", rename_keywords(b="visible"))
    adapt(owner, "grid tick_params", _convert_switches)
    adapt(owner, "xscale set_xscale semilogx", rename_keywords(basex="base", nonposx="nonpositive", subsx="subs"))
    adapt(owner, "yscale set_yscale semilogy", rename_keywords(basey="base", nonposy="nonpositive", subsy="subs"))


def adjust_figure(figure: ModuleType) -> None:
    """Restore the old calls of figures and axes."""
    from matplotlib import axes, axis, backend_bases, legend, text

    _adapt_plotting_functions(axes.Axes)
    adapt(axes.Axes, "set_adjustable", lambda original, owner, mode: original(owner, mode.removesuffix("-forced")))
    adapt(text.Text, "set_rotation", convert_argument(1, "s", _convert_angle), via="matplotlib")
    adapt(figure.Figure, "gca", _get_current_axes)
    adapt(figure.Figure, "colorbar", _add_colorbar)
    adapt(figure.Figure, "add_subplot", _convert_grid_position)
    adapt(figure.Figure, "add_subplot", rename_keywords(axisbg="facecolor"))
    adapt(figure.Figure, "savefig", rename_keywords(frameon=None, quality=None))
    add_missing(axes.Axes, hold=hold, set_axis_bgcolor=axes.Axes.set_facecolor)
    add_missing(axes.Axes, set_color_cycle=lambda owner, colors: owner.set_prop_cycle("color", colors))
    for name in ("is_first_col", "is_first_row", "is_last_col", "is_last_row"):
        add_missing(axes.Axes, **{name: lambda owner, name=name: getattr(owner.get_subplotspec(), name)()})
    add_missing(axes.Axes.ArtistList, pop=_pop_artist, remove=lambda _, artist: artist.remove())
    add_missing(axis.Tick, label=property(lambda tick: tick.label1))
    add_missing(legend.Legend, legendHandles=property(lambda owner: owner.legend_handles))
    add_missing(backend_bases.FigureCanvasBase, set_window_title=set_window_title)


def adjust_pyplot(pyplot: ModuleType) -> None:
    """Restore the `seaborn-*` style names, and the old calls of pyplot's functions."""
    styles = pyplot.style.library
    styles.update({name.replace("-v0_8", ""): style for name, style in styles.items()})
    _adapt_plotting_functions(pyplot)
    adapt(pyplot, "gca", lambda _, **options: _get_current_axes(pyplot.Figure.gca, pyplot.gcf(), **options))
    adapt(pyplot, "colorbar", _add_colorbar)
    adapt(pyplot, "subplot subplots", _convert_grid_position)
    adapt(pyplot, "subplot axes", rename_keywords(axisbg="facecolor"))
    adapt(pyplot, "savefig", rename_keywords(frameon=None, quality=None))
    adapt(pyplot, "show", lambda original, *block, **options: original(**dict(zip(["block"], block)), **options))


def adjust_3d_axes(mplot3d: ModuleType) -> None:
    """Make `Axes3D(figure)` add itself to the figure."""
    adapt(mplot3d.Axes3D, "__init__", _create_3d_axes)
    for name in ("xaxis", "yaxis", "zaxis"):
        add_missing(mplot3d.Axes3D, **{f"w_{name}": property(operator.attrgetter(name))})
