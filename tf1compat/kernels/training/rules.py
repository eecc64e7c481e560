"""The optimizers' formulas. Each takes its `Apply*` op's inputs and returns the variable and its slots."""

from collections.abc import Callable
from typing import Any

from tf1compat.kernels.backend import Array, Namespace

Updated = tuple[Array, ...]
RULES: dict[str, tuple[Callable[..., Updated], int]] = {}


def _rule(name: str, slots: int) -> Callable[[Any], Any]:
    def register(function: Callable[..., Updated]) -> Callable[..., Updated]:
        RULES[name] = function, 1 + slots
        return function

    return register


@_rule("GradientDescent", 0)
def gradient_descent(xp: Namespace, var: Array, lr: Array, grad: Array) -> Updated:
    return (grad * -lr + var,)


@_rule("Momentum", 1)
def momentum_step(
    xp: Namespace, var: Array, accum: Array, lr: Array, grad: Array, momentum: Array, *, use_nesterov: bool
) -> Updated:
    accum = accum * momentum + grad
    return (accum * momentum + grad if use_nesterov else accum) * -lr + var, accum


@_rule("KerasMomentum", 1)
def keras_momentum(
    xp: Namespace, var: Array, accum: Array, lr: Array, grad: Array, momentum: Array, *, use_nesterov: bool
) -> Updated:
    accum = accum * momentum - grad * lr
    return var + (accum * momentum - grad * lr if use_nesterov else accum), accum


def _towards(average: Array, value: Array, decay: Array) -> Array:
    return (value - average) * (1 - decay) + average


@_rule("Adam", 2)
def adam(xp: Namespace, var: Array, m: Array, v: Array, *inputs: Array, use_nesterov: bool) -> Updated:
    power1, power2, lr, beta1, beta2, epsilon, grad = inputs
    m, v = _towards(m, grad, beta1), _towards(v, grad * grad, beta2)
    direction = grad * (1 - beta1) + beta1 * m if use_nesterov else m
    return direction * (lr * xp.sqrt(1 - power2) / (power1 - 1)) / (xp.sqrt(v) + epsilon) + var, m, v


@_rule("AdamWithAmsgrad", 3)
def amsgrad(xp: Namespace, var: Array, m: Array, v: Array, peak: Array, *inputs: Array) -> Updated:
    power1, power2, lr, beta1, beta2, epsilon, grad = inputs
    m, v = _towards(m, grad, beta1), _towards(v, grad * grad, beta2)
    peak = xp.maximum(peak, v)
    return m * (lr * xp.sqrt(1 - power2) / (power1 - 1)) / (xp.sqrt(peak) + epsilon) + var, m, v, peak


@_rule("AdaMax", 2)
def adamax(xp: Namespace, var: Array, m: Array, v: Array, *inputs: Array) -> Updated:
    power1, lr, beta1, beta2, epsilon, grad = inputs
    m, v = _towards(m, grad, beta1), xp.maximum(beta2 * v, xp.abs(grad))
    return var - lr / (1 - power1) * (m / (v + epsilon)), m, v


@_rule("Adagrad", 1)
def adagrad(xp: Namespace, var: Array, accum: Array, lr: Array, grad: Array, *, update_slots: bool) -> Updated:
    return adagrad_with_epsilon(xp, var, accum, lr, 0, grad, update_slots=update_slots)


@_rule("AdagradV2", 1)
def adagrad_with_epsilon(
    xp: Namespace, var: Array, accum: Array, lr: Array, epsilon: Array, grad: Array, *, update_slots: bool
) -> Updated:
    accum = grad * grad + accum if update_slots else accum
    return grad * -lr / (xp.sqrt(accum) + epsilon) + var, accum


@_rule("Adadelta", 2)
def adadelta(xp: Namespace, var: Array, accum: Array, moved: Array, *inputs: Array) -> Updated:
    lr, rho, epsilon, grad = inputs
    accum = accum * rho + grad * grad * (1 - rho)
    step = xp.sqrt(moved + epsilon) / xp.sqrt(accum + epsilon) * grad
    return var - step * lr, accum, moved * rho + step * step * (1 - rho)


@_rule("RMSProp", 2)
def rms_prop(xp: Namespace, var: Array, ms: Array, mom: Array, *inputs: Array) -> Updated:
    lr, rho, momentum, epsilon, grad = inputs
    ms = _towards(ms, grad * grad, rho)
    mom = mom * momentum + grad * lr / xp.sqrt(ms + epsilon)
    return var - mom, ms, mom


@_rule("CenteredRMSProp", 3)
def centered_rms_prop(xp: Namespace, var: Array, mg: Array, ms: Array, mom: Array, *inputs: Array) -> Updated:
    lr, rho, momentum, epsilon, grad = inputs
    mg, ms = _towards(mg, grad, rho), _towards(ms, grad * grad, rho)
    mom = mom * momentum + grad * lr / xp.sqrt(ms - mg * mg + epsilon)
    return var - mom, mg, ms, mom


def _shrunk(xp: Namespace, x: Array, by: Array) -> Array:
    return xp.sign(x) * xp.maximum(xp.abs(x) - by, 0)


@_rule("ProximalGradientDescent", 0)
def proximal_descent(xp: Namespace, var: Array, lr: Array, l1: Array, l2: Array, grad: Array) -> Updated:
    return (_shrunk(xp, var - grad * lr, lr * l1) / (1 + l2 * lr),)


@_rule("ProximalAdagrad", 1)
def proximal_adagrad(xp: Namespace, var: Array, accum: Array, lr: Array, l1: Array, l2: Array, grad: Array) -> Updated:
    accum = accum + grad * grad
    return *proximal_descent(xp, var, lr / xp.sqrt(accum), l1, l2, grad), accum


@_rule("AdagradDA", 2)
def dual_averaging(xp: Namespace, var: Array, total: Array, squares: Array, grad: Array, *inputs: Array) -> Updated:
    lr, l1, l2, step = inputs
    total, squares, step = total + grad, squares + grad * grad, step.astype(var.dtype)
    return -lr * _shrunk(xp, total, step * l1) / (step * lr * l2 + xp.sqrt(squares)), total, squares


@_rule("FtrlV2", 2)
def shrinking_ftrl(xp: Namespace, var: Array, accum: Array, linear: Array, grad: Array, *inputs: Array) -> Updated:
    lr, l1, l2, shrinkage, power = inputs
    grown = accum + grad * grad
    linear = linear + (grad + 2 * shrinkage * var - (grown**-power - accum**-power) / lr * var)
    moved = -_shrunk(xp, linear, l1) / (grown**-power / lr + 2 * l2)
    return xp.where(xp.abs(linear) > l1, moved, 0), grown, linear


@_rule("Ftrl", 2)
def ftrl(xp: Namespace, var: Array, accum: Array, linear: Array, grad: Array, *inputs: Array) -> Updated:
    lr, l1, l2, power = inputs
    return shrinking_ftrl(xp, var, accum, linear, grad, lr, l1, l2, 0, power)


@_rule("AddSign", 1)
def add_sign(xp: Namespace, var: Array, m: Array, *inputs: Array) -> Updated:
    lr, alpha, sign_decay, beta, grad = inputs
    m = _towards(m, grad, beta)
    return var - lr * (alpha + sign_decay * xp.sign(grad) * xp.sign(m)) * grad, m


@_rule("PowerSign", 1)
def power_sign(xp: Namespace, var: Array, m: Array, *inputs: Array) -> Updated:
    lr, logbase, sign_decay, beta, grad = inputs
    m = _towards(m, grad, beta)
    return var - lr * xp.exp(logbase * sign_decay * xp.sign(grad) * xp.sign(m)) * grad, m
