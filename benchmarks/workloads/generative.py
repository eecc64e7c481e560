"""Autoencoders, adversarial nets and physics-informed nets: noise, and gradients of gradients."""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import steps
from benchmarks.parts import Feeds, network, normal, training

SIZES = {
    "small": {"batch": 64, "width": 128},
    "large": {"batch": 256, "width": 512},
    "held_out": {"batch": 100, "width": 300},
}


@steps(tolerance=0.02, **SIZES)
def vae(batch, width):
    feeds = Feeds()
    images = feeds.add((normal(batch, 784) > 0).astype(np.float32))
    encode, _ = network([784, width, width, 40], tf.nn.softplus)
    decode, _ = network([20, width, width, 784], tf.nn.softplus)
    mean, log_variance = tf.split(encode(images), 2, axis=1)
    code = mean + tf.exp(log_variance / 2) * tf.random_normal(tf.shape(mean), seed=1)
    error = tf.nn.sigmoid_cross_entropy_with_logits(labels=images, logits=decode(code))
    divergence = (tf.exp(log_variance) + tf.square(mean) - 1 - log_variance) / 2
    return training(tf.reduce_mean(tf.reduce_sum(error, 1) + tf.reduce_sum(divergence, 1)), feeds)


@steps(**SIZES)
def gan_gradient_penalty(batch, width):
    """One step of the critic and one of the generator."""
    feeds = Feeds()
    generate, generator = network([64, width, width, 784], tf.nn.relu)
    judge, critic = network([784, width, width, 1], tf.nn.leaky_relu)
    real, fake = feeds.add(normal(batch, 784)), tf.sigmoid(generate(feeds.add(normal(batch, 64))))
    mixed = real + feeds.add(np.random.rand(batch, 1).astype(np.float32)) * (fake - real)
    slopes = tf.sqrt(tf.reduce_sum(tf.square(tf.gradients(judge(mixed), [mixed])[0]), 1))
    fake_score = tf.reduce_mean(judge(fake))
    loss = fake_score - tf.reduce_mean(judge(real)) + 10 * tf.reduce_mean(tf.square(slopes - 1))
    train_critic = tf.train.AdamOptimizer(1e-4, 0.5).minimize(loss, var_list=critic)
    train_generator = tf.train.AdamOptimizer(1e-4, 0.5).minimize(-fake_score, var_list=generator)

    def step(session):
        value = session.run([loss, train_critic], feeds)[0]
        session.run(train_generator, feeds)
        return value

    return step


@steps(
    small={"points": 2000, "depth": 8, "width": 20},
    large={"points": 10000, "depth": 4, "width": 50},
    held_out={"points": 5000, "depth": 6, "width": 32},
)
def physics_informed(points, depth, width):
    """The residual of Burgers' equation, with second derivatives of the net by its inputs."""
    feeds = Feeds()
    solution, _ = network([2] + [width] * depth + [1], tf.tanh)
    x, t = feeds.add(normal(points, 1)), feeds.add(normal(points, 1))
    u = solution(tf.concat([x, t], 1))
    u_t, u_x = tf.gradients(u, t)[0], tf.gradients(u, x)[0]
    residual = u_t + u * u_x - 0.01 / np.pi * tf.gradients(u_x, x)[0]
    misfit = solution(feeds.add(normal(100, 2))) - feeds.add(normal(100, 1))
    return training(tf.reduce_mean(tf.square(residual)) + tf.reduce_mean(tf.square(misfit)), feeds)
