"""Chooses which programs go through which of a compiler's routes, and in what form."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from quantum_transforms.branches.compilers.oracle import MOST_WIRES
from quantum_transforms.branches.compilers.protocol import (
    PASS,
    SEQUENCE,
    Attempt,
    Catalogue,
    CompilerRoute,
    Ending,
    Takes,
    Trial,
    Variant,
)
from quantum_transforms.cases.families.native import Theme, input_layer
from quantum_transforms.circuit.model import Barrier, Measure, Reset
from quantum_transforms.circuit.structured import SYMBOLS, Block, Call, StructuredProgram

Tried = tuple[Trial, Attempt]

# Budgets are in the routes' own estimates of milliseconds, so that no clock decides a result.
_BUDGET_OF_A_GIVEN_PROGRAM, _MOST_FOR_ONE_TRIAL = 400, 3000
_LEAST_FOR_A_THEME, _LEAST_FOR_A_TURN = 60, 20
_TURNS_OF_A_QUICK_PASS, _TURNS_OF_OTHERS, _SEQUENCES, _SMALL_SIZE = 8, 2, 3, 25
_MOST_COST_OF_A_QUICK_PASS, _MOST_COST_IN_A_SEQUENCE = 1.5, 12
_PATIENCE = 30
_MOST_SPLITS_AS_WRITTEN, _MOST_SPLITS = 3, 6


class Trials:
    """`chosen` names the routes to try. All that is drawn depends on the seed alone."""

    def __init__(
        self,
        catalogue: Catalogue,
        chosen: Sequence[str],
        attempt: Callable[[Trial], Attempt],
        seed: int,
    ) -> None:
        self.library, self.attempt, self.random = catalogue.library, attempt, Random(seed)
        self.routes: Mapping[str, CompilerRoute] = catalogue.routes
        self.chosen = [name for name in chosen if name == SEQUENCE or self.routes[name].variants]
        self.links = [
            name
            for name, route in self.routes.items()
            if name.startswith(PASS) and route.variants and route.cost <= _MOST_COST_IN_A_SEQUENCE
        ]

    def of_given(self, program: StructuredProgram) -> Iterator[Tried]:
        """A user's program takes every route, with as many of its variants as time allows.

        A measurement hides phases, so it also goes without its final ones.
        """
        if program.num_qubits > MOST_WIRES:
            program = program.without_idle_qubits()
        if _splits(program) > _MOST_SPLITS_AS_WRITTEN:
            program = program.without_opening_resets()
        if too_large := _too_many_splits(program) or _too_large(program, 1):
            yield from ((Trial(program, name, ()), too_large) for name in self.chosen)
            return
        forms = [program, program.without_final_measurements()]
        share = _BUDGET_OF_A_GIVEN_PROGRAM / max(1, len(self.chosen))
        for name in self.chosen:
            route = self.routes[name]
            count = max(1, int(share / (route.cost * _scale(program))))
            variants = self._some_variants(name, count)
            taken = [
                self._as_taken(form, route.takes, inputs) for form in forms for inputs in (0, 1)
            ]
            for form in dict.fromkeys(filter(None, taken)) or [None]:
                yield from (self._tried(form, name, variant) for variant in variants)

    def of_generated(self, program: StructuredProgram) -> Iterator[Tried]:
        """A generated program takes a share of the routes, since there are many like it."""
        form = self.random.choice([program, program.without_final_measurements()])
        return self._turn(form, self._some_routes(_scale(program)), ())

    def of_themes(self, count: float) -> Iterator[Tried]:
        """Programs in the framework's own terms. A route that changes one gets more like it.

        Less than one theme is one that takes fewer routes. Few routes get more themes.
        """
        spent, drawn = 0.0, 0
        while self.chosen and (drawn < count or spent < count * _LEAST_FOR_A_THEME):
            theme, names = Theme(self.random, self.library), self._some_routes(1 / min(1, count))
            drawn += 1
            program, changing = theme.program(), list[str]()
            for turn in range(_TURNS_OF_A_QUICK_PASS):
                tried = []
                for each in self._turn(program, names, changing):
                    tried.append(each)
                    yield each
                spent += 1 + sum(self.routes[trial.route].cost for trial, _ in tried)
                changed = [trial.route for trial, made in tried if made.ending is Ending.RIGHT]
                # A pass that has acted on this theme is kept through a turn in which it does not.
                names = list(dict.fromkeys([*changed, *changing]))
                changing = [name for name in dict.fromkeys(changed) if self._is_quick_pass(name)]
                if turn >= _TURNS_OF_OTHERS - 1:
                    names = list(filter(self._is_quick_pass, names))
                if not names:
                    break
                program = theme.varied(program) if turn % 3 == 1 else theme.program()

    def for_a_time(self, seconds: float) -> Iterator[Tried]:
        """The same themes in every run, but a faster machine gets further."""
        end = time.monotonic() + seconds
        while self.chosen and time.monotonic() < end:
            for tried in self.of_themes(1):
                yield tried
                if time.monotonic() > end:
                    return

    def _is_quick_pass(self, name: str) -> bool:
        """These act only on some patterns. Most other routes change every program."""
        return name in self.links and self.routes[name].cost <= _MOST_COST_OF_A_QUICK_PASS

    def _some_routes(self, scale: float) -> list[str]:
        """Each route gets about the same time, so a slow one is drawn less often."""
        share = max(1, _LEAST_FOR_A_TURN / len(self.chosen or [""]))
        chances = {name: share / (self.routes[name].cost * scale) for name in self.chosen}
        return [name for name, chance in chances.items() if self.random.random() < chance]

    def _turn(
        self, program: StructuredProgram, names: Sequence[str], changing: Sequence[str]
    ) -> Iterator[Tried]:
        inputs = int(self.random.random() < 0.8)
        needed = {self.routes[name].takes for name in names}
        forms = {takes: self._as_taken(program, takes, inputs) for takes in needed}
        for name in names:
            if name == SEQUENCE:
                variants = [self._sequence(changing) for _ in range(_SEQUENCES)]
            else:
                # Most users leave the options alone, and the first variant does that too.
                listed = self.routes[name].variants
                variants = [listed[0] if self.random.random() < 0.2 else self.random.choice(listed)]
            yield from (self._tried(forms[self.routes[name].takes], name, v) for v in variants)

    def _some_variants(self, name: str, count: int) -> list[Variant]:
        if name == SEQUENCE:
            return [self._sequence(()) for _ in range(max(count, _SEQUENCES))]
        first, *others = self.routes[name].variants
        return [first, *self.random.sample(others, min(count - 1, len(others)))]

    def _sequence(self, changing: Sequence[str]) -> Variant:
        """Each pass gets what the one before it gave, which no generator might make."""
        pools = [self.random.choice([self.links, changing or self.links]) for _ in range(4)]
        names = [self.random.choice(pool) for pool in pools[: self.random.randint(2, 4)] if pool]
        usable = [self.routes[name] for name in names if self.routes[name].takes is Takes.ANY]
        return tuple(stage for route in usable for stage in self.random.choice(route.variants))

    def _as_taken(
        self, program: StructuredProgram, takes: Takes, inputs: int
    ) -> StructuredProgram | None:
        """None if the route takes no such program."""
        if takes in (Takes.GATES, Takes.STATE):
            program = program.without_final_measurements()
            if not all(isinstance(each, Call | Barrier) for each in program.walk()):
                return None
        if takes is Takes.SYMBOLS:
            styles = tuple(dict.fromkeys([*program.styles, SYMBOLS]))
            return program._replace(styles=styles) if any(c.angles for c in program.calls) else None
        if inputs and takes in (Takes.INPUT, Takes.STATE, Takes.SAMPLED):
            layer = input_layer(Random(len(program.statements)), program)
            program = program.with_statements([*layer, *program.statements])
        is_mixed = any(isinstance(each, Reset | Block) for each in program.walk())
        if takes in (Takes.MEASURED, Takes.SAMPLED) or (takes is Takes.INPUT and is_mixed):
            return program.measured()
        return program

    def _tried(self, program: StructuredProgram | None, name: str, variant: Variant) -> Tried:
        trial = Trial(program or StructuredProgram(0, 0, ()), name, variant)
        if program is None:
            return trial, Attempt(Ending.ABSTAINED, "It takes no program of this kind.")
        if too_large := _too_large(program, cost := self.routes[name].cost):
            return trial, too_large
        trial = trial._replace(seconds=trial.seconds + _PATIENCE * cost * _scale(program) / 1000)
        return trial, self.attempt(trial)


def _too_large(program: StructuredProgram, cost: float) -> Attempt | None:
    if program.num_qubits > MOST_WIRES:
        reason = f"Whole operations are compared on at most {MOST_WIRES} qubits."
        return Attempt(Ending.ABSTAINED, reason)
    if cost * _scale(program) > _MOST_FOR_ONE_TRIAL:
        return Attempt(Ending.ABSTAINED, "It would take too long on so large a program.")
    return None


def _too_many_splits(program: StructuredProgram) -> Attempt | None:
    if _splits(program) > _MOST_SPLITS:
        reason = f"It has over {_MOST_SPLITS} resets and measurements before its end."
        return Attempt(Ending.ABSTAINED, reason)
    return None


def _splits(program: StructuredProgram) -> int:
    """On a random input, each of these doubles the work of the comparison."""
    return sum(
        isinstance(each, Reset | Measure) for each in program.without_final_measurements().walk()
    )


def _scale(program: StructuredProgram) -> float:
    """How much longer than a small program it takes. Some passes are worse than linear."""
    size = max(1, sum(1 for _ in program.walk()) / _SMALL_SIZE)
    return float(size**1.5 * 2 ** max(0, min(program.num_qubits, MOST_WIRES) - 8))
