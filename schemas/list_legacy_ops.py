"""Writes legacy_ops.txt: how Paddle 2.6 declares the legacy ops that the op table names. Run it with that release."""

from collections.abc import Iterable
from pathlib import Path

from paddle.base import core
from paddle.base.framework import get_all_op_protos
from paddle.base.proto.framework_pb2 import AttrType, OpProto

TYPES = {
    "BOOLEAN": "bool",
    "INT": "i32",
    "LONG": "i64",
    "FLOAT": "f32",
    "FLOAT64": "f64",
    "STRING": "str",
    "INTS": "i32s",
    "LONGS": "i64s",
    "FLOATS": "f32s",
    "FLOAT64S": "f64s",
    "STRINGS": "strs",
    "SCALAR": "scalar",
    "SCALARS": "scalars",
}
EXTRA_TYPES = {bool: "bool", int: "i32", float: "f32", str: "str"}
BOOKKEEPING = {"op_role", "op_role_var", "op_namescope", "op_callstack", "op_device", "with_quant_attr"}


def spelled(value: object) -> str:
    if isinstance(value, list):
        return "[" + ",".join(map(spelled, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        text = f"{value:.9g}"
        return text if "." in text or "e" in text else text + ".0"
    return spelled(value.value()) if isinstance(value, core.Scalar) else str(value)


def slots(declared: Iterable[OpProto.Var]) -> str:
    return " ".join(slot.name + "*" * slot.duplicable + "?" * slot.dispensable for slot in declared)


def attributes(op: OpProto, named_in_table: set[str]) -> str:
    defaults = core.get_op_attrs_default_value(op.type.encode())
    fields = {
        attribute.name: f"{attribute.name}:{TYPES[AttrType.Name(attribute.type)]}"
        + (f"={spelled(defaults[attribute.name])}" if attribute.name in defaults else "")
        for attribute in op.attrs
        if attribute.name not in BOOKKEEPING
        and not attribute.name.startswith("@")
        and not AttrType.Name(attribute.type).startswith("BLOCK")
    }
    for name, value in sorted(core.get_op_extra_attrs(op.type).items()):
        if name in named_in_table and name not in fields:
            fields[name] = f"{name}?:{EXTRA_TYPES[type(value)]}"
    return " ".join(fields.values())


def main() -> None:
    folder = Path(__file__).parent
    words: dict[str, set[str]] = {}
    for path in folder.glob("ops/*.txt"):
        for row in path.read_text().splitlines():
            if not row.startswith("#"):
                for name in row.split("|")[1].split():
                    words[name] = set(row.translate(str.maketrans(":<,=", "    ")).split())
    rows = [
        f"{op.type} | {slots(op.inputs)} | {attributes(op, words[op.type])} | {slots(op.outputs)}\n"
        for op in get_all_op_protos()
        if op.type in words
    ]
    heading = "# Made by list_legacy_ops.py: op | inputs | attributes | outputs\n"
    (folder / "legacy_ops.txt").write_text(heading + "".join(sorted(rows)))


if __name__ == "__main__":
    main()
