"""Where and in what precision a network trains."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import torch
import torch.distributed as distributed
from torch.nn.attention import SDPBackend, sdpa_kernel

from pixo_ai.core.errors import PixoError, check_choice, check_device, notify

CPU = torch.device("cpu")
M_TRIM_THRESHOLD = -1
M_MMAP_MAX = -4
M_ARENA_MAX = -8


def _has_kernels(index: int) -> bool:
    """Whether the installed torch was built for this card. It calls an older one available all the same."""
    if torch.version.hip:
        return True
    major, minor = torch.cuda.get_device_capability(index)
    for kind, built_major, built_minor in re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list())):
        is_no_newer = (int(built_major), int(built_minor)) <= (major, minor)
        if is_no_newer and (kind == "compute" or int(built_major) == major):
            return True
    return False


def pick_device(name: str = "auto") -> torch.device:
    """The device that `auto`, `cpu`, `cuda`, `cuda:N` or `mps` stands for. One that is absent is an error.

    `auto` never takes MPS: we have not run there, Conv3d has given wrong values there, and decks are cached.
    """
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kind, _, number = check_device(name).partition(":")
    if kind == "auto":
        kind = "cuda" if available["cuda"] else "cpu"
    if not available[kind]:
        raise PixoError(f"this machine has no {kind} device that torch can use. Use device=auto or device=cpu.")
    if kind != "cuda":
        return torch.device(kind)
    if number and int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise PixoError(f"under torchrun each process takes a GPU of its own, so use device=cuda, not {name}.")
    index = int(number or os.environ.get("LOCAL_RANK", "0"))
    count = torch.cuda.device_count()
    if index >= count:
        raise PixoError(f"there is no cuda:{index}: this machine's GPUs are numbered up to {count - 1}.")
    if _has_kernels(index):
        return torch.device(kind, index)
    fault = f"the installed torch has no kernels for the card cuda:{index}"
    if name != "auto":
        raise PixoError(f"{fault}. Install a build of torch that supports it, or use device=cpu.")
    notify(f"{fault}, so this runs on the CPU.")
    return CPU


def described(device: torch.device, precision: torch.dtype = torch.float32) -> str:
    """Such as `cpu in float32`. A GPU is given with its model."""
    model = f" ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else ""
    return f"{device}{model} in {str(precision).removeprefix('torch.')}"


def channels_last(device: torch.device, dimensions: int = 4) -> torch.memory_format:
    """The fast layout for convolutions. On MPS, BatchNorm has crashed or given wrong gradients in it."""
    if device.type == "mps":
        return torch.contiguous_format
    return torch.channels_last if dimensions == 4 else torch.channels_last_3d


def place(network: torch.nn.Module, device: torch.device) -> None:
    """Move a network to a device, in a layout that the device can take."""
    network.to(device)
    if device.type == "mps":
        for weight in network.parameters():
            weight.data = weight.data.contiguous()


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """Without this, CUDA adds in any order, and a resumed run does not end as an unbroken one."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)  # a user's network may need a kernel that has no such form
    try:
        with sdpa_kernel(SDPBackend.MATH):  # under warn_only, attention's fused kernels stay as they are
            yield
    finally:
        torch.use_deterministic_algorithms(False)


@contextmanager
def full_precision() -> Iterator[None]:
    """CUDA's convolutions keep ten bits by default, and a belief should not depend on where it was computed.

    Since 2.9 torch has two ways to set that, and raises at the old one if a program has used the new.
    """
    home = torch.backends.cudnn
    name = "allow_tf32"
    full = False
    if hasattr(home, "conv"):
        home = home.conv  # type: ignore[assignment]
        name = "fp32_precision"
        full = "ieee"  # type: ignore[assignment]
    before = getattr(home, name)
    setattr(home, name, full)
    try:
        yield
    finally:
        setattr(home, name, before)


def pick_precision(name: str, device: torch.device) -> torch.dtype:
    """bfloat16 only where the hardware has it: emulated, it is many times slower than float32."""
    if check_choice("precision", name, ["auto", "bfloat16", "float32"]) != "auto":
        return getattr(torch, name)
    if device.type == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if is_fast else torch.float32


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == torch.bfloat16)


def keep_freed_memory() -> None:
    """Stop glibc from handing each step's tensors back to the kernel, only to fault them in again."""
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            libc = ctypes.CDLL(None)
            libc.mallopt(M_MMAP_MAX, 0)
            libc.mallopt(M_ARENA_MAX, 1)  # so that one thread can use what another has freed
            libc.mallopt(M_TRIM_THRESHOLD, 2**30)


def release_freed_memory() -> None:
    """Hand back what `keep_freed_memory` has kept. Without this now and then, the heap's gaps pile up."""
    if sys.platform == "linux":
        with suppress(OSError, AttributeError):
            ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def process_group(device: torch.device) -> Iterator[tuple[int, int]]:
    """Yield this process's rank and the number of processes, which is 1 except under `torchrun`."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield 0, 1
        return
    if device.type == "mps":
        raise PixoError("torchrun cannot share tensors that are on mps. Use device=cpu, or one process.")
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield distributed.get_rank(), distributed.get_world_size()
    finally:
        distributed.destroy_process_group()
