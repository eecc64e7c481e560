"""Names for the rows of distributions.txt. `tf` and the input makers are provided."""

# ruff: noqa: F821

D = tf.contrib.distributions


def positive(*shape, **options):
    return f32(*shape, lo=0.5, hi=4, **options)


def summary(d, x, methods, seed=1):
    """Return a distribution's shapes, a seeded sample, and the named functions of `x` or statistics."""
    of_value = ("prob", "cdf", "function", "quantile")
    found = [getattr(d, m)(x) if m.endswith(of_value) else getattr(d, m)() for m in methods.split()]
    return [d.batch_shape, d.event_shape, found, [d.sample(2, seed)] if seed else []]
