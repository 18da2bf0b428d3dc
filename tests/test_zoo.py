"""Real models against LiteRT. They are not part of this repository: see `runner.ZOO`."""

import numpy as np
import pytest
from PIL import Image
from support import runner
from support.litert import LiteRt, random_array
from support.pictures import PICTURES, picture
from support.tflite_builder import pack, unpack
from support.whole_model import check_model

MODELS = sorted(path.stem for path in runner.ZOO.glob("*.tflite")) or ["no_zoo"]
# Integer inputs that index a table, or choose a size.
INTEGER_RANGES = {
    "lyra_quantizer_f32": (1, 15),
    "recommendation_lstm_f32": (0, 999),
    "text_classifier_f32": (0, 9999),
}
# From this many input elements on, the reference loops take more than a moment.
LARGE_INPUT = 96 * 96


def mend_biases(path):
    """LiteRT refuses vectors whose scales name axis 3, as person_detect's biases do."""
    file = unpack(path.read_bytes())
    for tensor in file.subgraphs[0].tensors:
        if tensor.quantization is not None and len(tensor.shape) == 1:
            tensor.quantization.quantizedDimension = 0
    return pack(file)


def noise(name, rng, shape, dtype):
    if dtype == np.int32:
        return np.asarray(rng.integers(*INTEGER_RANGES[name], shape, endpoint=True), dtype)
    return random_array(rng, shape, dtype)


def check_zoo_model(zoo, name, rng, entry=None, reshape=None, **options):
    path = zoo / f"{name}.tflite"
    if name == "person_detect_int8":
        options["oracle_model"] = mend_biases(path)
    if name == "selfie_segmentation_fp16":
        options["float_oracle"] = "xnnpack"  # The only path that knows its custom operator.
    details = LiteRt(options.get("oracle_model", path), entry=entry).inputs
    inputs = [
        (reshape(item) if reshape else tuple(item["shape"]), item["dtype"]) for item in details
    ]

    pictures = [picture(zoo / file, *inputs[0]) for file in PICTURES]
    runs = [[pixels] for pixels in pictures if pixels is not None]
    # Small models, which all those with state are, get 20 runs in a row at their own shape.
    large = np.prod(inputs[0][0]) >= LARGE_INPUT
    while len(runs) < (3 if large or reshape else 20):
        runs.append([noise(name, rng, *each) for each in inputs])
    options.setdefault("reference_runs", 1 if large else None)
    check_model(path, runs, entry=entry, **options)


@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_litert(zoo, name, rng):
    check_zoo_model(zoo, name, rng)


def test_each_entry_point(zoo, rng):
    entries = runner.inspect(zoo / "lyra_quantizer_f32.tflite")["entry_points"]
    assert [entry["name"] for entry in entries] == ["decode", "encode"]
    for entry in entries:
        check_zoo_model(zoo, "lyra_quantizer_f32", rng, entry["name"])


@pytest.mark.parametrize("batch", [2, 3])
@pytest.mark.parametrize(
    "name",
    [
        "basic_pitch_f32",
        "kws_dscnn_int16",
        "kws_lstm_unrolled_int8",
        "mlperf_anomaly_int8",
        "mlperf_kws_dscnn_dynrange",
        "mlperf_resnet8_f32",
        "mlperf_resnet8_int8",
        "mobilenet_v3_small_f32",
        "visqol_lattice_f32",
    ],
)
def test_other_batch_sizes(zoo, name, batch, rng):
    def reshape(item):
        return (batch, *item["shape"][1:])

    check_zoo_model(zoo, name, rng, reshape=reshape, reference_runs=0)


@pytest.mark.parametrize("size", [(96, 128), (161, 75)])
@pytest.mark.parametrize("name", ["mobilenet_v3_small_f32", "mobilenet_v2_224_int8"])
def test_freed_image_size(zoo, name, size, rng):
    image = runner.inspect(zoo / f"{name}.tflite")["entry_points"][0]["inputs"][0]["name"]
    flags = ["--shape", f"{image}=1x?x?x3"]
    check_zoo_model(zoo, name, rng, reshape=lambda _: (1, *size, 3), flags=flags, reference_runs=0)


@pytest.mark.parametrize(("file", "label"), list(zip(PICTURES, [653, 286], strict=True)))
def test_mobilenet_knows_the_pictures(zoo, file, label):
    pixels = picture(zoo / file, (1, 224, 224, 3), np.float32)
    assert runner.run(zoo / "mobilenet_v2_224_f32.tflite", [pixels])[0].argmax() == label


@pytest.mark.parametrize(
    ("file", "scores"), [("input_person.bmp", [-113, 113]), ("input_no_person.bmp", [60, -60])]
)
def test_person_detect_runs_unmended(zoo, file, scores):
    pixels = np.asarray(Image.open(zoo / file)).view(np.int8).reshape(1, 96, 96, 1)
    (actual,) = runner.run(zoo / "person_detect_int8.tflite", [pixels])
    assert actual.tolist() == [scores]


def test_normalization_comes_from_the_metadata(zoo):
    (image,) = runner.inspect(zoo / "deeplabv3_257_f32.tflite")["entry_points"][0]["inputs"]
    assert (image["mean"], image["deviation"]) == ([127.5], [127.5])
