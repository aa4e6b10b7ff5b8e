# SPDX-License-Identifier: MIT
"""PyTorch, torchvision and CuPy. What is not installed, or needs an absent GPU, is skipped."""

import os

import camring
import numpy as np
import pytest
from harness import PATIENCE, number_of

if os.environ.get("CAMRING_TEST_NEED") == "cuda":
    import torch
    import torchvision
else:
    torch = pytest.importorskip("torch")
    torchvision = pytest.importorskip("torchvision")

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
PATHS = {"host": "mapped", "gpu": "resident"}

needs_gpu = pytest.mark.skipif(
    not torch.cuda.is_available() and os.environ.get("CAMRING_TEST_NEED") != "cuda",
    reason="there is no GPU",
)
on_gpu = pytest.mark.parametrize("memory", [pytest.param(kind, marks=needs_gpu) for kind in PATHS])


def start_detector(camringd, memory):
    """Returns what torchvision makes of the same picture."""
    picture = np.random.RandomState(1).randint(0, 256, (480, 640, 3)).astype(np.uint8)
    picture.tofile(camringd.folder / ".clip")
    camringd(
        "[camera front]\ndevice = file:.clip\nformat = rgb8\nsize = 640x480\nfps = 100\n"
        "[stream detector]\nformat = rgb32f\nlayout = chw\nsize = 224x224\ninterpolation = linear\n"
        f"mean = {str(MEAN)[1:-1]}\nstd = {str(STD)[1:-1]}\nmemory = {memory}"
    )
    steps = torchvision.transforms.functional
    resized = steps.resize(steps.to_tensor(picture), [224, 224], antialias=False)
    return steps.normalize(resized, MEAN, STD)


def assert_same_to_a_model(tensor, expected):
    torch.manual_seed(1)
    torch.backends.cudnn.allow_tf32 = False
    model = torchvision.models.resnet18().eval().to(tensor.device)
    expected = expected.to(tensor.device)
    with torch.no_grad():
        ours, theirs, mirrored = (model(x[None]) for x in (tensor, expected, expected.flip(2)))
    input_error, error = (tensor - expected).abs().max(), (ours - theirs).abs().max()
    print(f"largest difference: input {input_error:.2g}, logits {error:.2g}")
    assert input_error < 0.005  # a third of an 8-bit level
    assert error < (mirrored - theirs).abs().max() / 20


def start_counter(camringd, memory):
    """Frame after frame has another value in all its bytes."""
    np.arange(256, dtype=np.uint8).repeat(64 * 48).tofile(camringd.folder / ".clip")
    camringd.backend = "cuda"
    camringd(
        "[camera front]\ndevice = file:.clip\nformat = gray8\nsize = 64x48\nfps = 200\n"
        f"[stream front]\nformat = gray8\nslots = 2\nmemory = {memory}"
    )
    return camring.open("front", timeout=PATIENCE)


def test_a_detector_stream_feeds_a_model_on_the_cpu(camringd):
    expected = start_detector(camringd, "host")
    frame = camring.open("detector").read(PATIENCE)
    tensor = torch.from_dlpack(frame)
    assert_same_to_a_model(tensor, expected)
    assert tensor.zero_().max() == 0 < frame.array.max()


@on_gpu
def test_a_detector_stream_feeds_a_model_with_no_copy(camringd, memory):
    camringd.backend = "cuda"
    expected = start_detector(camringd, memory)
    frame = camring.open("detector").read(PATIENCE)
    allocated = torch.cuda.memory_allocated()
    tensor = torch.from_dlpack(frame.cuda)
    assert (frame.memory, frame.cuda.path, frame.copied) == (memory, PATHS[memory], False)
    assert tensor.is_cuda and tensor.data_ptr() == frame.cuda.address
    assert torch.cuda.memory_allocated() <= allocated
    assert torch.from_dlpack(frame).is_cuda == (memory == "gpu")
    assert_same_to_a_model(tensor, expected)
    assert np.array_equal(frame.array, tensor.cpu().numpy())


@on_gpu
def test_slots_outlast_kernels_on_any_stream(camringd, memory):
    stream, side = start_counter(camringd, memory), torch.cuda.Stream()
    results = []
    for _, frame in zip(range(12), stream):
        tensor = torch.from_dlpack(frame.cuda)
        with torch.cuda.stream(side):
            torch.cuda._sleep(200_000_000)  # clock cycles: time for 20 frames
            results.append((tensor.clone(), number_of(frame.array)))
        assert not frame.copied
    del tensor, frame
    stream.close()
    torch.cuda.synchronize()
    assert all(number_of(late.cpu().numpy()) == number for late, number in results)


@on_gpu
def test_kept_tensors_never_change(camringd, memory):
    stream = start_counter(camringd, memory)
    frames = [stream.read() for _ in range(30)]
    kept = [(torch.from_dlpack(frame.cuda), number_of(frame.array)) for frame in frames]
    assert frames[-1].copied and len({number for _, number in kept}) > 3
    del frames
    stream.close()
    camringd.stop()
    assert all(number_of(tensor.cpu().numpy()) == number for tensor, number in kept)


@on_gpu
def test_cupy_takes_frames_with_no_copy(camringd, memory):
    cupy = pytest.importorskip("cupy")
    frame = start_counter(camringd, memory).read()
    with cupy.cuda.Stream(non_blocking=True):
        for array in (cupy.from_dlpack(frame.cuda), cupy.asarray(frame.cuda)):
            assert array.data.ptr == frame.cuda.address
            assert np.array_equal(array.get(), frame.array)
