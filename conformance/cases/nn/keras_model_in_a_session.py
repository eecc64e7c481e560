# A Keras model trained by a tf.train optimizer, and read back through Keras's own methods.
import numpy as np
import tensorflow as tf

keras = tf.keras
model = keras.Sequential([keras.layers.Dense(4, "tanh", input_shape=(3,)), keras.layers.Dense(1)])
model.summary()
x, y = np.random.rand(40, 3), np.random.rand(40, 1)
inputs = tf.placeholder(tf.float32, [None, 3])
loss = tf.reduce_mean(keras.losses.mse(y, model(inputs)))
step = tf.train.GradientDescentOptimizer(0.1).minimize(loss, var_list=model.trainable_variables)

session = keras.backend.get_session()
model.set_weights([np.random.randn(*w.shape) for w in model.get_weights()])
for _ in range(3):
    print(session.run([loss, step], {inputs: x})[0])
print(model.predict(x)[-3:].ravel().tolist())
hidden = keras.backend.function([model.input], [model.layers[0].output])
print(hidden([x[:1]])[0].ravel().tolist())

memory = keras.Sequential([keras.layers.SimpleRNN(1, stateful=True, batch_input_shape=(1, 2, 1))])
memory.set_weights([np.full(w.shape, 0.3) for w in memory.get_weights()])
ones = np.ones((1, 2, 1))
print(memory.predict(ones).item(), memory.predict(ones).item())
memory.reset_states()
print(memory.predict(ones).item())
