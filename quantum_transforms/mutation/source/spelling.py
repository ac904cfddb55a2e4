"""Writes another gate as the framework of a call spells it."""

import ast

from quantum_transforms.mutation.source.gate_calls import GateCall
from quantum_transforms.mutation.source.gate_table import GATE_ROWS, Style
from quantum_transforms.mutation.source.module import (
    Module,
    Splice,
)

_HOME_OF = {Style.CLASS: "qiskit.circuit.library"}


def spell(module: Module, call: GateCall, gate: str) -> str | None:
    """How to write another gate at this place, with no new import statement."""
    style, name = call.style, call.name
    if style is None or name is None:
        return None
    is_of_qrisp = style is Style.METHOD and module.frameworks == {"qrisp"}
    if (spelling := GATE_ROWS[gate].spelled(Style.QRISP if is_of_qrisp else style)) is None:
        return None
    if isinstance(name, ast.Attribute) and style is not Style.CLASS:
        return f"{module.atom(name.value)}.{spelling}"
    path = module.path_of_name(spelling, name) or ""
    if path.startswith(f"{style.package}.") and path.endswith(f".{spelling}"):
        return spelling
    package, _, within = _HOME_OF.get(style, style.package).partition(".")
    imported = (each for scope in module.scopes_of(name) for each in module.imports[scope])
    aliases = (each for each in imported if module.path_of_name(each, name) == package)
    return ".".join(filter(None, (next(aliases, f'__import__("{package}")'), within, spelling)))


def renaming(module: Module, call: GateCall, gate: str) -> Splice | None:
    if call.name is None or (spelled := spell(module, call, gate)) is None:
        return None
    if isinstance(call.name, ast.Attribute) and call.style is not Style.CLASS:
        end = module.end(call.name)
        return Splice(end - len(call.name.attr), end, spelled.rpartition(".")[2])
    return module.replace(call.name, spelled)
