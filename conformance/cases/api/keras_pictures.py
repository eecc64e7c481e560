"""Keras's helpers between arrays and picture files."""
import numpy as np
from tensorflow.keras.preprocessing import image

pixels = np.arange(-4.0, 20.0).reshape(2, 4, 3)
image.save_img("a.png", pixels)
print(image.img_to_array(image.load_img("a.png")).ravel())
print(image.img_to_array(image.load_img("a.png", color_mode="grayscale", target_size=(1, 2)), "channels_first"))
print(np.asarray(image.array_to_img(pixels[..., :1] + 10)), np.asarray(image.array_to_img(pixels + 4, scale=False))[0, 1])
