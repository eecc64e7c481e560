"""Helpers for the rows about datasets, queues and records. They give text, which TF's must equal."""

# ruff: noqa: F821  The rows supply `tf` and `np`.

import os
import tempfile

D, X, C, T = tf.data.Dataset, tf.data.experimental, lambda: tf.contrib.data, tf.train


def shown(value):
    if isinstance(value, dict):
        return {key: shown(value[key]) for key in sorted(value)}
    if isinstance(value, (list, tuple)):
        return [shown(part) for part in value]
    array = np.asarray(value, object if isinstance(value, bytes) else None)
    return (array.astype(float).round(3) + 0.0 if array.dtype.kind == "f" else array).tolist()


def results(session, fetch, most=40, feed=None):
    """Run `fetch` until it is used up. Errors are listed, and the third ends the list."""
    found, failures = [], 0
    while len(found) < most and failures < 3:
        try:
            found.append(shown(session.run(fetch, feed)))
        except tf.errors.OutOfRangeError:
            break
        except tf.errors.OpError as error:
            found.append(type(error).__name__)
            failures += 1
    return found


def drain(dataset, most=40, feed=None, plain=False):
    """Return a dataset's static description and its elements."""
    if plain:
        iterator = tf.data.Iterator.from_structure(dataset.output_types)
        start = iterator.make_initializer(dataset)
    else:
        iterator = dataset.make_initializable_iterator()
        start = iterator.initializer
    element = iterator.get_next()
    with tf.Session() as session:
        session.run([v.initializer for v in tf.global_variables()] + tf.get_collection("table_initializer"))
        session.run(start, feed)
        return f"{dataset} {results(session, element, most)}"


def once(dataset):
    with tf.Session() as session:
        return str(results(session, dataset.make_one_shot_iterator().get_next()))


def steps(*fetches):
    """Run each fetch once, in one session."""
    with tf.Session() as session:
        return str([results(session, fetch, 1) for fetch in fetches])


def pumped(fetch, most=40):
    """Return what `fetch` gives while the queue runners work."""
    with tf.Session() as session:
        session.run([v.initializer for v in tf.local_variables() + tf.global_variables()])
        coordinator = T.Coordinator()
        threads = T.start_queue_runners(session, coordinator)
        found = results(session, fetch, most)
        coordinator.request_stop()
        coordinator.join(threads)
        return str(found)


def on_files(use, *contents, options=None):
    """Call `use` with the paths of files. Bytes are a file's content, and a list its records."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, f"f{index}") for index in range(len(contents))]
        for path, content in zip(paths, contents):
            with open(path, "wb") if isinstance(content, bytes) else tf.io.TFRecordWriter(path, options) as file:
                for part in [content] if isinstance(content, bytes) else content:
                    file.write(part)
        return use(paths).replace(folder, "")


def feature(values):
    if values is None:
        return T.Feature()
    kind = {bytes: "bytes_list", float: "float_list", int: "int64_list"}[type(values[0]) if values else int]
    return T.Feature(**{kind: {"value": values}})


def example(**features):
    return T.Example(features={"feature": {k: feature(v) for k, v in features.items()}}).SerializeToString()


def sequence(context, **lists):
    return T.SequenceExample(
        context={"feature": {k: feature(v) for k, v in context.items()}},
        feature_lists={"feature_list": {k: T.FeatureList(feature=map(feature, v)) for k, v in lists.items()}},
    ).SerializeToString()


def fails_at(bad):
    return lambda x: tf.check_numerics(1.0 / tf.cast(x - bad, tf.float32), "")


def ramps(count):
    return D.range(1, count + 1).map(lambda n: tf.range(n))


def pictures(count):
    return D.from_tensor_slices((np.arange(count * 24) * 7 % 23).reshape(count, 4, 3, 2).astype(np.float32))
