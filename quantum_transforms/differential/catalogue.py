"""Which routes a branch has, and which of them a run has chosen. This runs in a worker."""

from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from quantum_transforms.branches.compilers.protocol import (
    PASS,
    SEQUENCE,
    Catalogue,
    CompilerRoute,
    OwnPass,
)
from quantum_transforms.branches.registry import BranchSpec, load_branch, load_tester
from quantum_transforms.branches.routes import RouteKind
from quantum_transforms.errors import describe
from quantum_transforms.settings import Settings

_COST_OF_SEQUENCES = 2


class Routes(NamedTuple):
    """Of one branch."""

    whole: dict[str, RouteKind]
    """Those that take a program all the way to its outcomes, or to OpenQASM."""
    compiling: dict[str, str]
    """Those of its compiler and simulators, each with why it cannot be tried, or with nothing."""
    own: dict[OwnPass, str]
    """For each of `--passes` of which it takes nothing: the error, if there was one."""

    def chosen(self, branch: str, patterns: tuple[str, ...]) -> "Routes":
        def is_chosen(route: str) -> bool:
            return not patterns or any(matches(each, branch, route) for each in patterns)

        return self._replace(
            whole={name: kind for name, kind in self.whole.items() if is_chosen(name)},
            compiling={name: why for name, why in self.compiling.items() if is_chosen(name)},
        )


def matches(pattern: str, branch: str, route: str) -> bool:
    """A pattern names a route, or `BRANCH/ROUTE`."""
    return any(fnmatchcase(name.lower(), pattern.lower()) for name in (route, f"{branch}/{route}"))


@cache
def catalogue_of(
    spec: BranchSpec, passes: tuple[OwnPass, ...]
) -> tuple[Catalogue | None, dict[OwnPass, str]]:
    """With the user's passes that the branch takes. Also gives `Routes.own`."""
    if (tester := load_tester(spec)) is None:
        return None, dict.fromkeys(passes, "")
    catalogue, unclaimed = tester.catalogue(), {}
    for own in passes:
        try:
            routes = tester.own_routes(own)
        except Exception as error:
            unclaimed[own] = describe(error)
            continue
        catalogue.routes.update(routes)
        if not routes:
            unclaimed[own] = ""
    if any(name.startswith(PASS) for name in catalogue.routes):
        catalogue.routes[SEQUENCE] = CompilerRoute((), _COST_OF_SEQUENCES)
    return catalogue, unclaimed


def routes_of(name: str, settings: Settings) -> Routes:
    """All of them, chosen or not."""
    branch = load_branch(settings.specs[name])
    catalogue, unclaimed = catalogue_of(settings.specs[name], settings.passes)
    compiling = catalogue.routes if catalogue else {}
    return Routes(
        {route: branch.route_kind(route) for route in branch.route_names()},
        {route: each.why_not for route, each in compiling.items()},
        unclaimed,
    )
