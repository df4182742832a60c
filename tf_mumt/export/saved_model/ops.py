"""Whether TF Serving has a kernel for everything in a SavedModel."""

from pathlib import Path

from tensorflow.core.framework.graph_pb2 import GraphDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

_LINKED = Path(__file__).with_name("linked_ops.txt")


def used_ops(version: Path) -> set[str]:
    (meta_graph,) = SavedModel.FromString((version / "saved_model.pb").read_bytes()).meta_graphs
    return graph_ops(meta_graph.graph_def)


def graph_ops(graph: GraphDef) -> set[str]:
    nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
    return {node.op for node in nodes} - {function.signature.name for function in graph.library.function}


def linked_ops() -> set[str]:
    lines = _LINKED.read_text(encoding="utf-8").splitlines()
    return {op for line in lines if not line.startswith("#") for op in line.split()}
