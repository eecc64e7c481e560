"""Train an LSTM to predict the next character of a text, and let it write. Plain TF 1 code.

tf1compat examples/char_rnn.py                  # learns the Zen of Python
tf1compat examples/char_rnn.py --text book.txt --steps 5000
"""

import argparse
import codecs
import contextlib
import io
from pathlib import Path

import numpy as np
import tensorflow as tf

BATCH, LENGTH, UNITS = 16, 32, 128


def zen_of_python():
    with contextlib.redirect_stdout(io.StringIO()):  # Importing it prints it.
        import this
    return codecs.decode(this.s, "rot13")


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--text", type=Path, help="a UTF-8 file to learn from")
parser.add_argument("--steps", type=int, default=400)
parser.add_argument("--temperature", type=float, default=0.4, help="higher writes more wildly")
options = parser.parse_args()

text = options.text.read_text(encoding="utf-8-sig") if options.text else zen_of_python()
if len(text) <= LENGTH:
    parser.error(f"the text must be longer than {LENGTH} characters")
alphabet, codes = np.unique(list(text), return_inverse=True)

tf.set_random_seed(0)
inputs = tf.placeholder(tf.int32, [None, None])
targets = tf.placeholder(tf.int32, [None, None])
cell = tf.nn.rnn_cell.LSTMCell(UNITS)
first_state = cell.zero_state(tf.shape(inputs)[0], tf.float32)
embedded = tf.nn.embedding_lookup(tf.get_variable("embedding", [len(alphabet), 32]), inputs)
outputs, last_state = tf.nn.dynamic_rnn(cell, embedded, initial_state=first_state)
logits = tf.layers.dense(outputs, len(alphabet))
loss = tf.losses.sparse_softmax_cross_entropy(targets, logits)
following = tf.multinomial(logits[:, -1] / options.temperature, 1)

variables = tf.trainable_variables()
gradients, _ = tf.clip_by_global_norm(tf.gradients(loss, variables), 5.0)
train = tf.train.AdamOptimizer(0.01).apply_gradients(zip(gradients, variables))

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    random = np.random.RandomState(0)
    for step in range(options.steps + 1):
        windows = codes[random.randint(len(codes) - LENGTH, size=(BATCH, 1)) + np.arange(LENGTH + 1)]
        _, loss_now = session.run([train, loss], {inputs: windows[:, :-1], targets: windows[:, 1:]})
        if step % 100 == 0:
            print(f"step {step:4}  loss {loss_now:.3f}")

    # Start from the text's opening, and then feed each new character back in with the state that it left.
    written, feed = list(codes[:8]), {inputs: [codes[:8]]}
    for _ in range(300):
        code, state = session.run([following, last_state], feed)
        written.append(code.item())
        feed = {inputs: code, first_state: state}
    print("\n" + "".join(alphabet[written]))
