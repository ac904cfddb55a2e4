"""A program that was read, with its modifiers and its `if` blocks put back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Clause,
    Condition,
    Gate,
    Measure,
    Operation,
    condition_of,
)
from quantum_transforms.circuit.program import Program
from quantum_transforms.circuit.structured import (
    SEVERAL_REGISTERS,
    Block,
    BlockKind,
    Call,
    Statement,
    StructuredProgram,
    walk,
)


def structured(program: Program) -> StructuredProgram:
    """It has no measurement that the text lacks. User gates and loops stay inlined."""
    circuit = program.circuit
    statements: list[Statement] = []
    for statement, condition in _statements(program):
        _add_under(statements, statement, condition)
    styles = (SEVERAL_REGISTERS,) if len(program.names.quantum) > 1 else ()
    found = StructuredProgram(circuit.num_qubits, circuit.num_clbits, tuple(statements), styles)
    return found if program.is_measured else found.without_final_measurements()


def _statements(program: Program) -> Iterator[tuple[Statement, Condition]]:
    operations, index = program.circuit.operations, 0
    starting_with: dict[Operation, list[tuple[tuple[Gate, ...], Call]]] = defaultdict(list)
    for gates, call in sorted(program.modified, key=lambda pair: -len(pair[0])):
        starting_with[gates[0]].append((gates, call))
    while index < len(operations):
        condition, first = condition_of(operations[index]), _unconditional(operations[index])
        assert not isinstance(first, Channel)
        statement, length = Call(*first[:3]) if isinstance(first, Gate) else first, 1
        for gates, call in starting_with[first]:
            if _is_one_statement(program, index, gates, condition):
                statement, length = call, len(gates)
                break
        yield statement, condition
        index += length


def _unconditional(operation: Operation) -> Operation:
    return operation if isinstance(operation, Barrier) else operation._replace(condition=())


def _is_one_statement(
    program: Program, index: int, gates: Sequence[Gate], condition: Condition
) -> bool:
    span = slice(index, index + len(gates))
    wanted = tuple(gate._replace(condition=condition) for gate in gates)
    return program.circuit.operations[span] == wanted and len(set(program.locations[span])) == 1


def _add_under(statements: list[Statement], statement: Statement, condition: Condition) -> None:
    """Neighbours under one clause share a block, and those under its opposite are its `else`."""
    if not condition:
        statements.append(statement)
        return
    clause, last = condition[0], statements[-1] if statements else None
    block = Block(BlockKind.IF, (), clause)
    if isinstance(last, Block) and _can_join(last, clause):
        block = last
        statements.pop()
    is_else = block.clause != clause
    inner = list(block.otherwise if is_else else block.body)
    _add_under(inner, statement, condition[1:])
    statements.append(
        block._replace(otherwise=tuple(inner)) if is_else else block._replace(body=tuple(inner))
    )


def _can_join(block: Block, clause: Clause) -> bool:
    """A block tests its clause once, and a flat circuit before each operation."""
    written = {each.clbit for each in walk([block]) if isinstance(each, Measure)}
    is_same_test = block.clause in (clause, clause._replace(equal=not clause.equal))
    return is_same_test and written.isdisjoint(clause.clbits)
