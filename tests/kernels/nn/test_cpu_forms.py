"""Each fast form agrees with a direct computation in float64."""

import functools

import jax
import numpy as np
import pytest

from tf1compat.kernels.nn import pooling
from tf1compat.kernels.nn.cpu import choice
from tf1compat.kernels.nn.cpu.costs import Load
from tf1compat.kernels.nn.cpu.depthwise_convolution import Depthwise
from tf1compat.kernels.nn.cpu.matrix_convolution import SPREAD, ByMatrix
from tf1compat.kernels.nn.cpu.passes import Passes
from tf1compat.kernels.nn.cpu.spectral_convolution import BySpectrum, fourier, winograd
from tf1compat.kernels.nn.plain_convolution import ByPatches, ByXla, DepthwiseByTaps
from tf1compat.kernels.nn.windows import window_over


def window(image, size, strides, padding):
    return window_over(image, size, strides, (1,) * len(image), padding)


WINDOWS = {
    "3x3": window((9, 6), (3, 3), (1, 1), "SAME"),
    "uneven": window((7, 8), (5, 2), (1, 1), "VALID"),
    "strided": window((8, 9), (5, 4), (2, 2), "SAME"),
    "skipping": window((9, 11), (2, 5), (3, 2), "VALID"),
    "explicit": window((5, 4), (3, 4), (1, 2), ((2, 0), (1, 3))),
}
FORMS = {
    "rows": lambda w: ByMatrix(w, (SPREAD, 1)),
    "blocks": lambda w: ByMatrix(w, (2, SPREAD)),
    "winograd": lambda w: winograd(w, 6),
    "fourier": fourier,
}


def arrays(w, batch=2, channels=3, features=2, outputs=None):
    random = np.random.default_rng(0)
    shapes = (batch, *w.image, channels), (*w.size, channels, features), (batch, *w.output, outputs or features)
    return [random.standard_normal(shape, np.float32) for shape in shapes]


def three_passes(form, x, w, g):
    return form.output(x, w), form.to_input(w, g), form.to_filter(x, g)


def compiled(function, *arguments):
    # Unoptimised, these compile several times sooner.
    return jax.jit(function).lower(*arguments).compile({"xla_backend_optimization_level": 0})(*arguments)


def assert_agrees(form, plain, values):
    found = compiled(functools.partial(three_passes, form), *values)
    for got, want in zip(found, three_passes(plain, *(v.astype(np.float64) for v in values))):
        np.testing.assert_allclose(got, want, atol=1e-5 * want.std(), rtol=0)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", WINDOWS)
def test_dense_forms_agree_with_patches(name, form):
    w = WINDOWS[name]
    assert_agrees(Passes(FORMS[form](w)), ByPatches(w), arrays(w))


@pytest.mark.parametrize("form", [lambda w: ByMatrix(w, (SPREAD, 1, 2)), lambda w: winograd(w, 4)])
def test_volumes_agree_with_patches(form):
    w = window((4, 3, 5), (3, 1, 2), (1, 2, 1), "SAME")
    assert_agrees(Passes(form(w)), ByPatches(w), arrays(w))


def test_a_batch_taken_in_parts_gives_the_same():
    w = WINDOWS["strided"]
    assert_agrees(Passes(winograd(w, 5), parts=3), ByPatches(w), arrays(w, batch=6))


@pytest.mark.parametrize(("name", "multiplier"), [("3x3", 1), ("skipping", 2)])
def test_depthwise_form_agrees_with_taps(name, multiplier):
    w = WINDOWS[name]
    assert_agrees(Passes(Depthwise(w)), DepthwiseByTaps(w), arrays(w, 2, 3, multiplier, 3 * multiplier))


@pytest.mark.parametrize(("name", "form"), [("3x3", "winograd"), ("strided", "fourier")])
def test_windows_of_zeros_give_exact_zeros(name, form):
    w = WINDOWS[name]
    x, filters, g = arrays(w)
    x[:, 1:], g[:, :, :-1] = 0, 0
    found = compiled(functools.partial(three_passes, Passes(FORMS[form](w))), x, filters, g)
    for got, want in zip(found[:2], three_passes(ByPatches(w), x, filters, g)):
        assert (want == 0).any()
        np.testing.assert_array_equal(np.asarray(got) == 0, want == 0)


def test_second_derivatives_agree_with_xla():
    w = WINDOWS["strided"]

    def penalty(form, x, filters):
        slopes = jax.grad(lambda *a: (form.output(*a) ** 2).sum(), (0, 1))(x, filters)
        return sum((slope**2).mean() for slope in slopes)

    fast, plain = (
        compiled(jax.grad(functools.partial(penalty, form), (0, 1)), *arrays(w)[:2])
        for form in (Passes(FORMS["rows"](w)), ByXla(w))
    )
    for got, want in zip(fast, plain):
        np.testing.assert_allclose(got, want, atol=1e-4 * want.std())


@pytest.mark.parametrize(
    ("size", "stride", "padding"), [(2, 2, "SAME"), (3, 2, "SAME"), (3, 1, "VALID"), (2, 3, "VALID")]
)
def test_pooling_by_tables_equals_numpy_ties_included(size, stride, padding):
    attrs = {"ksize": [1, size, size, 1], "strides": [1, stride, stride, 1], "padding": padding}
    x = np.random.default_rng(0).integers(-3, 0, (8, 9, 8, 5)).astype(np.float32)
    assert choice.by_tables(window(x.shape[1:3], (size, size), (stride, stride), padding), x.size)

    def pooled(xp, x):
        y = pooling.max_pool(xp, x, attrs=attrs)
        g = xp.arange(y.size, dtype=x.dtype).reshape(y.shape)
        averages = pooling.avg_pool(xp, x, attrs=attrs), pooling.avg_pool_grad(xp, x.shape, g, attrs=attrs)
        return y, pooling.max_pool_grad(xp, x, y, g, attrs=attrs), *averages

    for got, want in zip(compiled(functools.partial(pooled, jax.numpy), x), pooled(np, x)):
        np.testing.assert_allclose(got, want, rtol=1e-6)


def chosen(size, channels, batch=32, side=16, dtype=np.float32):
    w = window((side, side), (size, size), (1, 1), "SAME")
    passes = choice.traced_convolution(w, Load(batch, channels, 64), np.dtype(dtype), False)
    return type(getattr(passes, "form", passes))


def test_transforms_are_chosen_only_for_many_channels_of_float32():
    assert chosen(3, 64) is chosen(5, 64) is BySpectrum
    assert chosen(1, 64) is chosen(3, 1) is chosen(3, 64, dtype=np.float64) is ByMatrix


def test_tiny_and_huge_images_are_left_to_xla():
    assert chosen(3, 1, batch=1, side=4) is chosen(3, 3, batch=1, side=2000) is ByXla
