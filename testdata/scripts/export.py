"""Saves a layer as a test model, with a feed and the outputs that Paddle gives for it."""

from pathlib import Path

import numpy as np
import paddle
from paddle.base.proto import framework_pb2

TESTDATA = Path(__file__).resolve().parent.parent


def tidy_legacy_program(path: Path, outputs: list[str]) -> None:
    """Names the outputs, and drops the Python tracebacks that Paddle stores with each op."""
    program = framework_pb2.ProgramDesc.FromString(path.read_bytes())
    block = program.blocks[0]
    fetched = [op.inputs[0].arguments[0] for op in block.ops if op.type == "fetch"]
    renamed = dict(zip(fetched, outputs, strict=True))
    for variable in block.vars:
        variable.name = renamed.get(variable.name, variable.name)
    for op in block.ops:
        for slot in [*op.inputs, *op.outputs]:
            slot.arguments[:] = [renamed.get(name, name) for name in slot.arguments]
        for attribute in [a for a in op.attrs if a.name == "op_callstack"]:
            op.attrs.remove(attribute)
    path.write_bytes(program.SerializeToString())


def export(name: str, layer: paddle.nn.Layer, shape: list[int | None], feed: np.ndarray, outputs: list[str]) -> Path:
    """Writes testdata/NAME in the format of the installed Paddle. The one input is called x."""
    folder = TESTDATA / name
    layer.eval()
    results = [result.numpy() for result in layer(paddle.to_tensor(feed))]
    paddle.jit.save(layer, str(folder / "model"), [paddle.static.InputSpec(shape, feed.dtype.name, "x")])
    (folder / "model.pdiparams.info").unlink(missing_ok=True)
    if (folder / "model.pdmodel").exists():
        tidy_legacy_program(folder / "model.pdmodel", outputs)
    else:
        outputs = [f"fetch_name_{i}" for i in range(len(results))]
    np.save(folder / "x.npy", feed)
    np.savez(folder / "expected.npz", **dict(zip(outputs, results, strict=True)))
    return folder
