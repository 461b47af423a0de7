"""graphs.py: reads serialised ONNX graphs with protobuf, and counts their nodes."""

from onnx import GraphProto, helper

nodes = [helper.make_node("Conv", [f"x{i}"], [f"x{i + 1}"], strides=[1, 1]) for i in range(2000)]
stored = GraphProto(node=nodes).SerializeToString()
while True:
    graph = GraphProto.FromString(stored)
    print(int(len(graph.node) > 0), flush=True)
