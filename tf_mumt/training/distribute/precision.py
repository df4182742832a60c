"""What the processor can do, which decides a run's precision if the user did not."""

from pathlib import Path

PROCESSOR = Path("/proc/cpuinfo")


def multiplies_bfloat16() -> bool:
    """Without these instructions it is emulated, and slower than float32."""
    return PROCESSOR.exists() and "avx512_bf16" in PROCESSOR.read_text().split()
