"""Trains the demo's classifier, and writes it with its labels and a sample picture.

Needs TensorFlow, Pillow and Debian's `dataset-fashion-mnist`.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fashion_mnist
import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from PIL import Image, ImageDraw

HERE = Path(__file__).parent
SEED = 1
EPOCHS = 4
BATCH = 100
CALIBRATION_PICTURES = 500
# The channels and the stride of each depthwise-separable block.
BLOCKS = [(32, 1), (64, 2), (64, 1), (128, 2)]


def normalized(x: Any) -> Any:
    # The default momentum is too slow to settle in so few steps.
    return keras.layers.ReLU(6.0)(keras.layers.BatchNormalization(momentum=0.9)(x))


def build_network() -> Any:
    side = fashion_mnist.SIDE
    image = keras.Input((side, side, 1), name="image")
    x = normalized(keras.layers.Conv2D(16, 3, 2, "same", use_bias=False)(image))
    for channels, stride in BLOCKS:
        y = normalized(keras.layers.DepthwiseConv2D(3, stride, "same", use_bias=False)(x))
        y = normalized(keras.layers.Conv2D(channels, 1, use_bias=False)(y))
        x = x + y if x.shape == y.shape else y
    x = keras.layers.GlobalAveragePooling2D()(x)
    return keras.Model(image, keras.layers.Dense(len(fashion_mnist.CLASSES), "softmax")(x))


def train(images: NDArray[np.float32], labels: NDArray[np.uint8]) -> Any:
    network = build_network()
    rate = keras.optimizers.schedules.CosineDecay(0.01, EPOCHS * len(images) // BATCH)
    network.compile(keras.optimizers.Adam(rate), "sparse_categorical_crossentropy")
    network.fit(images, labels, batch_size=BATCH, epochs=EPOCHS, verbose=2)
    return network


def export(network: Any, images: NDArray[np.float32]) -> None:
    def calibration() -> Iterator[list[NDArray[np.float32]]]:
        for image in images[:CALIBRATION_PICTURES]:
            yield [image[np.newaxis]]

    archive = keras.export.ExportArchive()
    archive.track(network)
    archive.add_endpoint(
        "serving_default",
        lambda image: {"scores": network(image, training=False)},
        [tf.TensorSpec((None, *images.shape[1:]), name="image")],
    )
    with tempfile.TemporaryDirectory() as folder:
        archive.write_out(folder, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        (HERE / "fashion_f32.tflite").write_bytes(converter.convert())

        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = calibration
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
        (HERE / "fashion_int8.tflite").write_bytes(converter.convert())


def draw_sample() -> Image.Image:
    """A T-shirt, light on black as in the training set."""
    picture = Image.new("L", (224, 224))
    draw = ImageDraw.Draw(picture)
    left = [(84, 4), (44, 18), (10, 74), (42, 90), (56, 70), (52, 220)]
    draw.polygon(left + [(224 - x, y) for x, y in reversed(left)], fill=200)
    draw.ellipse((86, -18, 138, 26), fill=0)
    draw.ellipse((88, 70, 136, 118), fill=110)
    return picture


def main() -> None:
    keras.utils.set_random_seed(SEED)
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    pixels, labels = fashion_mnist.load("train")
    images = fashion_mnist.to_float(pixels)
    export(train(images, labels), images)
    (HERE / "fashion_labels.txt").write_text("\n".join(fashion_mnist.CLASSES) + "\n")
    draw_sample().save(HERE / "t_shirt.png")


if __name__ == "__main__":
    main()
