"""Hooks are called in TF's order, a preempted session is replaced, and a Supervisor resumes from its directory."""
import tensorflow as tf

class Spy(tf.train.SessionRunHook, tf.train.CheckpointSaverListener):
    def after_create_session(self, session, coord):
        print("created")
    def before_run(self, context):
        return tf.train.SessionRunArgs({"twice": twice}, {amount: 2.0})
    def after_run(self, context, values):
        print("ran", float(values.results["twice"]))
    def after_save(self, session, step):
        print("saved", int(step))
    def end(self, session, step=None):
        print("end", step)

def preempt(step_context):
    if failures:
        raise failures.pop()
    return step_context.run_with_hooks(advance)

amount = tf.placeholder(tf.float32, [])
twice, advance = amount * 2, tf.train.get_or_create_global_step().assign_add(1).op
scaffold, failures = tf.train.Scaffold(), [tf.errors.AbortedError(None, None, "gone")]
hooks = [Spy(), tf.train.StopAtStepHook(3), tf.train.CheckpointSaverHook("run", None, 2, scaffold=scaffold, listeners=[Spy()])]
with tf.train.MonitoredSession(tf.train.ChiefSessionCreator(scaffold), hooks) as sess:
    while not sess.should_stop():
        sess.run_step_fn(preempt)
print(sess.should_stop(), tf.get_default_graph().finalized)

for hook in (tf.train.NanTensorHook(amount / 0 * 0), tf.train.FeedFnHook(lambda: {amount: 1})):
    try:
        with tf.train.SingularMonitoredSession([hook], scaffold) as sess:
            sess.run(twice, {amount: 1})
    except RuntimeError as error:
        print(type(error).__name__)

item = tf.train.range_input_producer(3, num_epochs=1, shuffle=False).dequeue()
supervisor = tf.train.Supervisor(logdir="run", local_init_op=tf.local_variables_initializer(), summary_op=None)
with supervisor.managed_session() as sess:
    while True:
        print([int(value) for value in sess.run([supervisor.global_step, item])])
print(supervisor.should_stop(), supervisor.save_path)
