"""Exports the tiny Keras models beside this file, with seeded random weights.

They hold the shape arithmetic and the loops that the real converter writes for dynamic dimensions.
They are committed so that the tests need no TensorFlow. Made with TensorFlow 2.22 and Keras 3.
One also goes through tf2onnx, to the ONNX tests.
"""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

ONNX_FOLDER = Path(__file__).parents[2] / "onnx" / "transformer_exports"


def convolutional() -> Any:
    """A small U-Net, for any batch and any even height and width."""
    image = keras.Input((None, None, 3))
    skip = layers.Conv2D(8, 3, padding="same", activation="relu6")(image)
    x = layers.SeparableConv2D(16, 3, strides=2, padding="same", activation="hard_swish")(skip)
    gate = layers.GlobalAveragePooling2D()(x)
    gate = layers.Reshape((1, 1, 16))(layers.Dense(16, activation="sigmoid")(gate))
    x = layers.Conv2D(8, 3, padding="same", dilation_rate=2)(x * gate)
    x = layers.Conv2DTranspose(8, 3, strides=2, padding="same")(x) + layers.UpSampling2D()(x)
    x = layers.Conv2D(4, 1, activation="softmax")(layers.Concatenate()([x, skip]))
    return keras.Model(image, x)


def attention() -> Any:
    """Two encoder blocks, for any batch and length."""
    features = keras.Input((None, 8))
    x = layers.Dense(16)(features)
    for _ in range(2):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 8)(x, x))
        hidden = layers.Dense(64, activation="gelu")(x)
        x = layers.LayerNormalization()(x + layers.Dense(16)(hidden))
    return keras.Model(features, x)


def masked() -> Any:
    """Masks, grouped key heads, RMS norm and GELU by tanh, for any batch and length."""
    features = keras.Input((None, 8))
    mask = keras.ops.expand_dims(keras.ops.sum(features, axis=-1) > -1, 1)
    x = layers.RMSNormalization()(features)
    x = x + layers.MultiHeadAttention(2, 4)(x, x, attention_mask=mask)
    x = keras.ops.gelu(layers.LayerNormalization()(x), approximate=True)
    x = x + layers.GroupQueryAttention(4, 4, 2)(x, x)
    # Dropout makes the layer spell attention out for itself.
    x = layers.MultiHeadAttention(2, 4, dropout=0.1)(x, x, use_causal_mask=True)
    return keras.Model(features, x)


def recurrent(layer: Any) -> Any:
    """For any length. The converter lowers a loop's tensor lists only for a static batch."""
    features = keras.Input((None, 8), batch_size=1)
    return keras.Model(features, layers.Dense(4)(layer(features)))


def lstm() -> Any:
    return recurrent(layers.Bidirectional(layers.LSTM(20, return_sequences=True)))


def gru() -> Any:
    return recurrent(layers.GRU(20, return_sequences=True))


def export(make: Callable[[], Any], schemes: list[str]) -> None:
    keras.utils.set_random_seed(1)
    rng = np.random.default_rng(1)
    model = make()
    # Biases start at zero, which would let the converter drop them.
    model.set_weights([w + rng.normal(0, 0.05, w.shape) for w in model.get_weights()])

    def samples() -> Iterator[list[Any]]:
        shape = [extent or 8 for extent in model.input_shape]
        for _ in range(8):
            yield [rng.uniform(-1, 1, shape).astype(np.float32)]

    with tempfile.TemporaryDirectory() as folder:
        signature = [tf.TensorSpec(model.input_shape, name="x")]
        model.export(folder, input_signature=signature, verbose=False)
        for scheme in schemes:
            if scheme == "onnx":
                path = ONNX_FOLDER / f"{make.__name__}_tf2onnx.onnx"
                model.export(str(path), format="onnx", input_signature=signature, verbose=False)
                continue
            converter = tf.lite.TFLiteConverter.from_saved_model(folder)
            if scheme != "f32":
                converter.optimizations = [tf.lite.Optimize.DEFAULT]
            if scheme == "int8":
                converter.representative_dataset = samples
            path = Path(__file__).with_name(f"{make.__name__}_{scheme}.tflite")
            path.write_bytes(converter.convert())


if __name__ == "__main__":
    export(convolutional, ["f32", "int8"])
    export(attention, ["f32", "dynrange", "int8"])
    export(masked, ["f32", "onnx"])
    export(lstm, ["f32", "dynrange"])
    export(gru, ["f32", "dynrange"])
