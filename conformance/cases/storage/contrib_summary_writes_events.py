"""contrib.summary nodes write to their file when they run, on the steps that were asked for."""
import glob
import tensorflow as tf

summary = tf.contrib.summary
step = tf.train.get_or_create_global_step()
advance = step.assign_add(1)
writer = summary.create_file_writer("logs")
with writer.as_default(), tf.Session() as sess:
    summary.scalar("never", 1.0)
    with summary.record_summaries_every_n_global_steps(2):
        summary.scalar("double", step * 2, family="f")
        summary.image("picture", tf.ones([1, 2, 2, 3]))
    with summary.always_record_summaries():
        summary.histogram("spread", [1.0, 2.0], step=step + 10)
    sess.run(step.initializer)
    summary.initialize(graph=sess.graph)
    for _ in range(3):
        print([bool(written) for written in sess.run(summary.all_summary_ops())])
        sess.run(advance)
    sess.run(writer.flush())
path, = glob.glob("logs/*.v2")
events = list(tf.train.summary_iterator(path))
print(sum(bool(event.graph_def) for event in events), sorted((e.step, v.tag, v.simple_value, v.histo.num) for e in events for v in e.summary.value))
