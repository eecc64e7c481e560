"""One task of a synchronous cluster under a Supervisor. Worker i's gradient is i + 1; it obeys standard input."""

import sys

import tensorflow as tf

job, index, ps, *workers = sys.argv[1:]
index, cluster = int(index), tf.train.ClusterSpec({"ps": [ps], "worker": workers})
server = tf.train.Server(cluster, job_name=job, task_index=index)
if job == "ps":
    server.join()

with tf.device(tf.train.replica_device_setter(worker_device=f"/job:worker/task:{index}", cluster=cluster)):
    global_step, x = tf.Variable(0, name="global_step", trainable=False), tf.Variable(0.0)
    optimizer = tf.train.SyncReplicasOptimizer(tf.train.GradientDescentOptimizer(1.0), len(workers))
    train = optimizer.minimize(x * (index + 1), global_step)
    tokens, runner = optimizer.get_init_tokens_op(), optimizer.get_chief_queue_runner()

supervisor = tf.train.Supervisor(
    is_chief=index == 0,
    logdir="checkpoints",
    local_init_op=optimizer.local_step_init_op if index else optimizer.chief_init_op,
    ready_for_local_init_op=optimizer.ready_for_local_init_op,
    recovery_wait_secs=1,
    save_model_secs=0,
    save_summaries_secs=0,
)
session = supervisor.prepare_or_wait_for_session(server.target)
if index == 0:
    session.run(tokens)
    supervisor.start_queue_runners(session, [runner])
print("ready", flush=True)
for command in map(str.strip, sys.stdin):
    if command == "save":
        supervisor.saver.save(session, supervisor.save_path, global_step)
        print("saved", flush=True)
        continue
    if command == "step":
        session.run(train)
    print(*session.run([global_step, x]), flush=True)
