"""The faces example, on real models."""

import re
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import runner
from support.litert import LiteRt

PROGRAM = Path(runner.COMMAND[-1]).with_name("weebill_faces")
MODELS = ("blazeface_short_fp16.tflite", "face_landmark_fp16.tflite")


def call(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture
def portrait(zoo):
    return cv2.imread(str(zoo / "input_grace_hopper.bmp"))


@pytest.fixture
def find(zoo, tmp_path):
    """Gives the faces in a picture, and leaves the drawing in `result.png`."""

    def faces(picture, *rotation):
        cv2.imwrite(str(tmp_path / "picture.png"), picture)
        files = [*(zoo / name for name in MODELS), tmp_path / "picture.png"]
        result = call(*files, tmp_path / "result.png", *rotation)
        assert result.returncode == 0, result.stderr
        return [
            {
                name: np.array(text.split(), float)
                for name, text in re.findall(r"(\w+) ([^,]+)", line)
            }
            for line in result.stdout.splitlines()
        ]

    return faces


def turned(picture, degrees):
    """The picture turned clockwise about its middle, and the matrix that moves its points."""
    size = picture.shape[1::-1]
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), -degrees, 1)
    return cv2.warpAffine(picture, matrix, size), matrix


def test_draws_the_landmarks_that_opencv_and_litert_give(zoo, portrait, find, tmp_path):
    picture, _ = turned(portrait, 20)
    (face,) = find(picture)
    corners = face["box"].reshape(2, 2)
    centre, side = corners.mean(0) - 0.5, 1.5 * np.ptp(corners, axis=0).max()
    to_crop = cv2.getRotationMatrix2D(centre, face["angle"][0], 192 / side)
    to_crop[:, 2] += 95.5 - centre
    crop = cv2.warpAffine(picture, to_crop, (192, 192), borderMode=cv2.BORDER_REPLICATE)
    xyz, _ = LiteRt(zoo / MODELS[1]).run([crop[None, ..., ::-1] / np.float32(255)])
    points = xyz.reshape(1, -1, 3)[..., :2] - 0.5
    landmarks = cv2.transform(points, cv2.invertAffineTransform(to_crop))[0] + 0.5
    assert_allclose(face["nose"], landmarks[1], atol=0.2)

    drawing = cv2.imread(str(tmp_path / "result.png"))
    x, y = landmarks.astype(int).T
    assert (drawing[y, x] == (0, 255, 0)).all()
    assert (drawing == picture).all(-1).mean() > 0.95


@pytest.mark.parametrize(("degrees", "rotation"), [(-25, 0), (90, 270), (200, 180)])
def test_follows_a_turned_face(portrait, find, degrees, rotation):
    (upright,) = find(portrait)
    assert abs(upright["angle"][0]) < 8
    picture, matrix = turned(portrait, degrees)
    (face,) = find(picture, rotation)
    assert abs((face["angle"][0] - upright["angle"][0] - degrees + 180) % 360 - 180) < 8
    assert_allclose(face["nose"], matrix @ [*upright["nose"], 1], atol=4)


def test_finds_each_face_once(portrait, find):
    (alone,) = find(portrait)
    noses = sorted(face["nose"].tolist() for face in find(np.hstack([portrait, portrait])))
    assert_allclose(noses, [alone["nose"], alone["nose"] + [portrait.shape[1], 0]], atol=4)
    assert find(portrait[portrait.shape[0] * 2 // 3 :]) == []


def test_says_what_is_wrong(tmp_path):
    model, picture = runner.ROOT / "models/fashion_f32.tflite", runner.ROOT / "models/t_shirt.png"
    output = tmp_path / "result.png"
    for arguments, status, message in [
        ((model, model, picture), 2, "usage"),
        ((model, model, picture, output, 45), 2, "usage"),
        ((tmp_path / "absent", model, picture, output), 1, "absent"),
        ((model, model, model, output), 1, "as a JPEG, PNG or BMP"),
        ((model, model, picture, output), 1, "BlazeFace"),
    ]:
        result = call(*arguments)
        assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert not output.exists()
