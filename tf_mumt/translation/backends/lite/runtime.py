"""ONNX Runtime, on one thread a call and with its telemetry off."""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from tf_mumt.errors import MumtError

WEIGHTS = "weights"  # the array that holds all graphs' weights

Read = Callable[[str], np.ndarray]  # a stored array, by name
Values = dict[str, np.ndarray]
Run = Callable[[Values], Values]


class Graph:
    """It takes its inputs from among the values by their names. An output's name is what follows its last slash."""

    def __init__(self, content: np.ndarray, weights: np.ndarray, optimise: bool) -> None:
        self._session, self._weights = _open(content, weights, optimise), weights  # read in place
        self.inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]
        self._names = [name.rpartition("/")[2] for name in self._outputs]

    def __call__(self, values: Values) -> Values:
        results = self._session.run(self._outputs, {name: values[name] for name in self.inputs})
        return dict(zip(self._names, results, strict=True))


class Runtime:
    """Each graph is made ready when it is first used. Threads may share one.

    An export optimises its graphs, and to `optimise` them again only delays the first line.
    """

    def __init__(self, read: Read, optimise: bool = False) -> None:
        self._read, self._optimise = read, optimise
        self._weights = read(WEIGHTS)
        self._graphs: dict[str, Graph] = {}
        self._lock = threading.Lock()

    def graph(self, name: str) -> Graph:
        with self._lock:
            if name not in self._graphs:
                self._graphs[name] = Graph(self._read(name), self._weights, self._optimise)
            return self._graphs[name]


@cache
def onnx_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; its official builds report usage otherwise
    try:
        import onnxruntime as ort
    except ImportError as error:
        if "DLL load failed" not in str(error):
            raise
        raise MumtError(
            "ONNX Runtime cannot be loaded. On Windows it needs Microsoft's Visual C++ Redistributable: "
            "install the latest, and try again."
        ) from error

    ort.disable_telemetry_events()
    # One arena for all graphs. Without one, every step gets its memory from the system anew.
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg({}))
    return ort


def _open(graph: np.ndarray, weights: np.ndarray, optimise: bool) -> Any:
    onnxruntime = onnx_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # it would keep a plan for every shape
    options.enable_cpu_mem_arena = False  # each graph would keep its own peak for good
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_external_initializer_file_buffers_directly", "1")
    options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [weights.nbytes])
    return onnxruntime.InferenceSession(graph.tobytes(), options, providers=["CPUExecutionProvider"])
