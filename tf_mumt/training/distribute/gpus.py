"""Why TensorFlow sees no GPU on a machine that should have one. It says so itself only in its C++ log."""

import os
import shutil
import subprocess
from importlib.metadata import distributions

# Of the `gpu` extra's packages, one that PyTorch does not install too.
CUDA_PACKAGE = "nvidia-cuda-nvcc-cu12"
DRIVER_SECONDS = 20


def why_no_gpu(built_with_cuda: bool) -> str | None:
    """The cause and the way out. None if there is no sign of a GPU, or the user has hidden it."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    has_libraries = _has_cuda_libraries()
    if (program := shutil.which("nvidia-smi")) is None:
        if not has_libraries:
            return None
        return (
            "CUDA's libraries are installed, but NVIDIA's driver is not. Install it, or in a container pass "
            "the GPU in (`docker run --gpus all`)."
        )
    if not (names := _gpu_names(program)):
        return (
            "NVIDIA's driver is installed, but `nvidia-smi` finds no GPU. Run it to see why; a driver that "
            "was just updated needs a restart."
        )
    unused = f"TensorFlow cannot use the {names[0]}"
    if not built_with_cuda:
        return f"{unused}: this build has no CUDA. Install tf-mumt's `gpu` extra, on x86 Linux or in WSL 2."
    if not has_libraries:
        return f"{unused}: CUDA's libraries are missing. In tf-mumt's folder, run `pip install \".[gpu]\"`."
    return (
        f"{unused}, though CUDA's libraries are installed. Check CUDA_VISIBLE_DEVICES, and that the driver "
        "supports CUDA 12. With TF_CPP_MIN_LOG_LEVEL=0, TensorFlow says what failed."
    )


def _has_cuda_libraries() -> bool:
    return any(True for _ in distributions(name=CUDA_PACKAGE))


def _gpu_names(program: str) -> list[str]:
    command = [program, "--query-gpu=name", "--format=csv,noheader"]
    try:
        listed = subprocess.run(command, capture_output=True, check=True, timeout=DRIVER_SECONDS).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    return listed.decode(errors="replace").strip().splitlines()
