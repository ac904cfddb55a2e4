"""Chooses which of a case's mutants run: all, a seeded sample, or the one that a row asks for."""

from itertools import islice

from quantum_transforms.cases.row import Row
from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS, config_mutants
from quantum_transforms.mutation.gate_operators import DEFAULT_OPERATORS, GATE_OPERATORS
from quantum_transforms.mutation.protocol import MutantSource
from quantum_transforms.mutation.sampling import take_turns
from quantum_transforms.scoring.prepared_case import PreparedCase, Selection, Variant
from quantum_transforms.scoring.row_checks import row_problem
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings


def gate_operators_for(row: Row, settings: Settings) -> tuple[str, ...]:
    """A row that asks for one gate mutant gets it, even if only config operators are chosen."""
    chosen = tuple(name for name in settings.operators if name in GATE_OPERATORS)
    if row.applied is None:
        return () if settings.mutants_per_row == 0 else chosen
    return (chosen or DEFAULT_OPERATORS) if row.applied else ()


def with_mutants(prepared: PreparedCase, settings: Settings) -> PreparedCase:
    """Adds the config mutants as variants, and the selection of gate mutants."""
    first = prepared.case.rows[0]
    operators = gate_operators_for(first, settings)
    mutants = prepared.target(settings).mutants() if operators else None
    if mutants and settings.operators == DEFAULT_OPERATORS:
        operators = mutants.default_operators()
    if first.applied is None:
        return _with_all_or_a_sample(prepared, mutants, operators, settings)
    return _with_one_mutant(prepared, mutants, operators, settings) if mutants else prepared


def _with_all_or_a_sample(
    prepared: PreparedCase,
    mutants: MutantSource | None,
    operators: tuple[str, ...],
    settings: Settings,
) -> PreparedCase:
    config = {
        name: _config_variants(prepared, name, settings)
        for name in settings.operators
        if name in CONFIG_OPERATORS
    }
    gate_totals = {name: mutants.total(name) for name in operators} if mutants else {}
    totals = {name: len(variants) for name, variants in config.items()} | gate_totals
    if settings.mutants_per_row is None:
        chosen = [variant for variants in config.values() for variant in variants]
        selection = Selection(operators, None, sum(gate_totals.values()))
    else:
        identity = mutants.circuit.fingerprint if mutants else prepared.case.content()
        turns = take_turns(totals, derive_seed(settings.seed, identity))
        drawn = sorted(islice(turns, settings.mutants_per_row))
        chosen = [config[name][number] for name, number in drawn if name in config]
        keys = [mutants.key(name, n) for name, n in drawn if mutants and name not in config]
        selection = Selection(operators, tuple(sorted(keys)), len(keys))
    variants = (*prepared.variants, *chosen)
    return prepared._replace(variants=variants, selection=selection, totals=totals)


def _config_variants(prepared: PreparedCase, operator: str, settings: Settings) -> list[Variant]:
    return [
        Variant(
            mutant.row, base, mutant, control.problem or row_problem(mutant.row, None, settings)
        )
        for base, control in enumerate(prepared.variants)
        for mutant in config_mutants(control.row, operator)
    ]


def _with_one_mutant(
    prepared: PreparedCase, mutants: MutantSource, operators: tuple[str, ...], settings: Settings
) -> PreparedCase:
    totals = {name: mutants.total(name) for name in operators}
    rank = prepared.case.rank
    if rank >= sum(totals.values()):
        return PreparedCase.invalid(
            prepared.case,
            f"This is equal row number {rank + 1} with mut.applied true, but its circuit has only "
            f"{sum(totals.values())} mutants. Remove the row, or add operators.",
        )
    turns = take_turns(totals, derive_seed(settings.seed, mutants.circuit.fingerprint))
    operator, number = next(islice(turns, rank, None))
    return prepared._replace(selection=Selection(operators, (mutants.key(operator, number),), 1))
