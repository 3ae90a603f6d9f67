"""Requirements that give students and platforms the library versions installed here."""

import platform
from collections.abc import Iterable
from importlib.metadata import version

PYTHON = ".".join(platform.python_version_tuple()[:2])
# What lessons, checks and answers may import.
COURSE_LIBRARIES = ("torch", "numpy", "pandas", "scipy", "scikit-learn", "matplotlib", "tqdm")
# PyTorch's own CPU builds. Without them, Linux would install gigabytes of CUDA.
CPU_TORCH = "--extra-index-url https://download.pytorch.org/whl/cpu"


def requirements(pinned: Iterable[str] = (), others: Iterable[str] = ()) -> bytes:
    pins = [f"{name}=={version(name).split('+')[0]}" for name in (*COURSE_LIBRARIES, *pinned)]
    return "".join(f"{line}\n" for line in (CPU_TORCH, *pins, *others)).encode()
