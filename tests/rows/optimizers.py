"""Names for the rows of optimizers.txt. `tf` and the input makers are provided."""

# ruff: noqa: F821

train = tf.train


def steps(optimizer, kinds=(False,)):
    """Train a dense and a gathered variable of each kind (resource or not); rows repeat or are absent."""
    loss = 0
    for resource in kinds:
        start = np.linspace(-1, 2, 8).reshape(4, 2).astype(np.float32)
        dense = tf.Variable(start[0], name="dense", use_resource=resource)
        table = tf.Variable(start, name="table", use_resource=resource)
        loss += tf.reduce_sum(tf.square(tf.gather(table, fed([2, 0, 2])) * dense - f32(3, 2)))
    step = optimizer.minimize(loss, train.get_or_create_global_step())
    return [step, step.name, optimizer.get_slot_names()]


def variables(count, *shape):
    return [tf.Variable(f32(*shape, lo=0.5)) for _ in range(count)]


def fed_steps(optimizer):
    """Apply fed gradients, for optimizers whose weight decay races with the forward pass in TF."""
    dense, table = variables(2, 4, 2)
    rows = tf.IndexedSlices(f32(3, 2), fed([2, 0, 2]))
    return optimizer.apply_gradients([(f32(4, 2), dense), (rows, table)])


def scoped_steps():
    """Give one variable two optimizers, the second inside a variable scope and a name scope."""
    v = tf.get_variable("net/v", initializer=[1.0, 2.0])
    first = train.AdamOptimizer().minimize(tf.reduce_sum(v))
    with tf.variable_scope("outer"), tf.name_scope("names"):
        second = train.AdamOptimizer().minimize(tf.reduce_sum(v), name="step")
    return [first.name, second.name, train.AdamOptimizer().minimize(tf.reduce_sum(v)).name]


def rates(schedule, *arguments, **options):
    return [schedule(0.5, fed(step, tf.int64), *arguments, **options) for step in (0, 7, 25)]
