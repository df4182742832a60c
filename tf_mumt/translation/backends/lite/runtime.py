"""ONNX Runtime, on one thread a call and with its telemetry off."""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

WEIGHTS = "weights"  # the array that holds all graphs' weights

Read = Callable[[str], np.ndarray]  # a stored array, by name
Run = Callable[..., list[np.ndarray]]  # a graph's outputs from its inputs, both in order


class Runtime:
    """Each graph is made ready when it is first used. Threads may share one."""

    def __init__(self, read: Read) -> None:
        self.read = read
        self._weights = read(WEIGHTS)
        self._graphs: dict[str, Run] = {}
        self._lock = threading.Lock()

    def graph(self, name: str) -> Run:
        with self._lock:
            if name not in self._graphs:
                self._graphs[name] = self.function_of(_open(self.read(name), self._weights))
            return self._graphs[name]

    def function_of(self, session: Any) -> Run:
        inputs, outputs = (
            [each.name for each in side] for side in (session.get_inputs(), session.get_outputs())
        )
        return lambda *values: session.run(outputs, dict(zip(inputs, values, strict=True)))


@cache
def _library() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; its official builds report usage otherwise
    import onnxruntime as ort

    ort.disable_telemetry_events()
    # One arena for all graphs. Without one, every step gets its memory from the system anew.
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))
    return ort


def _open(graph: np.ndarray, weights: np.ndarray) -> Any:
    onnxruntime = _library()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it would keep a plan for every shape
    options.enable_cpu_mem_arena = False  # each graph would keep its own peak for good
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [weights.nbytes])
    return onnxruntime.InferenceSession(graph.tobytes(), options, providers=["CPUExecutionProvider"])
