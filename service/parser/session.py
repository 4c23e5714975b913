"""Opens the tagger in onnxruntime on the device that the user chose."""

import contextlib
import ctypes
import io
import logging
import sys
from typing import Literal

import onnxruntime

from model_store.bundle import Bundle, Precision

Device = Literal["auto", "cpu", "cuda"]

_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_DRIVER_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_FATAL_ONLY = 4

logger = logging.getLogger("waypost")


class DeviceError(Exception):
    """The chosen device cannot run the model. The message says why, in words fit for a user."""


def open_session(bundle: Bundle, device: Device) -> onnxruntime.InferenceSession:
    """fp16 on CUDA, int8 on the CPU. `auto` takes CUDA where it works."""
    if device != "cpu":
        try:
            return _cuda_session(bundle)
        except DeviceError as error:
            if device == "cuda":
                raise DeviceError(f"Cannot use the device cuda: {error}") from error
            logger.info("Running on the CPU: %s", error)
    return graph_session(bundle, "int8")


def graph_session(bundle: Bundle, precision: Precision, provider: str = _CPU) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The model is too small to gain from threads; more workers scale better.
    options.intra_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    return onnxruntime.InferenceSession(bundle.graph(precision), options, providers=[provider], enable_fallback=False)


def runs_on_cuda(session: onnxruntime.InferenceSession) -> bool:
    return _CUDA in session.get_providers()


def _cuda_session(bundle: Bundle) -> onnxruntime.InferenceSession:
    if _CUDA not in onnxruntime.get_available_providers():
        raise DeviceError("the installed onnxruntime has no CUDA support.")
    _check_driver()
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    try:
        # Finds the libraries of the `cuda` extra. It prints those that are missing, which would spoil piped output.
        with contextlib.redirect_stdout(io.StringIO()):
            onnxruntime.preload_dlls()
        session = graph_session(bundle, "fp16", _CUDA)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise DeviceError(f"onnxruntime could not start CUDA: {error}") from error
    # When CUDA fails to load, onnxruntime raises nothing and takes the CPU.
    if not runs_on_cuda(session):
        raise DeviceError("onnxruntime could not load CUDA and cuDNN. Install Waypost with its `cuda` extra.")
    return session


def _check_driver() -> None:
    """Gives the plain reason early, before hundreds of megabytes of CUDA libraries are loaded for nothing."""
    try:
        driver = ctypes.CDLL(_DRIVER_LIBRARY)
    except OSError as error:
        raise DeviceError("no NVIDIA driver was found.") from error
    if status := driver.cuInit(0):
        raise DeviceError(f"the NVIDIA driver found no usable GPU (CUDA error {status}).")
