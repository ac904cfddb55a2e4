"""Before a run: that each branch loads, and that `--routes` and `--passes` name something."""

from concurrent.futures import ThreadPoolExecutor

from quantum_transforms.branches.external import ExternalBranch
from quantum_transforms.branches.registry import package_versions
from quantum_transforms.differential.catalogue import Routes, matches, routes_of
from quantum_transforms.errors import UsageError, nearest_name
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.workers.process import TaskError


def checked_routes(dispatch: Dispatch) -> dict[str, Routes]:
    """The chosen routes of each branch. Raises `UsageError`."""
    settings = dispatch.settings
    with ThreadPoolExecutor() as threads:
        listed = threads.map(lambda name: _routes(name, dispatch), settings.specs)
        routes = dict(zip(settings.specs, listed, strict=True))
    for own in settings.passes:
        if all(own in each.own for each in routes.values()):
            error = next(filter(None, (each.own[own] for each in routes.values())), None)
            cause = f"cannot be loaded: {error}" if error else "has no pass that a branch takes"
            raise UsageError(
                f"--passes: {own} {cause}. Expected a Qiskit TransformationPass or PassManager, a "
                "Cirq transformer, or a pass of another framework among --branches. Name a file "
                "of a package as a module."
            )
    names = [(b, name) for b, each in routes.items() for name in (*each.whole, *each.compiling)]
    for pattern in settings.routes:
        if not (found := [(b, name) for b, name in names if matches(pattern, b, name)]):
            near = nearest_name(pattern, dict.fromkeys(name for _, name in names))
            hint = f" Did you mean {near!r}?" if near else ""
            raise UsageError(
                f"--routes: no route of {', '.join(routes)} matches {pattern!r}.{hint} "
                "See --list_routes for all."
            )
        if all(reasons := [routes[branch].compiling.get(name) for branch, name in found]):
            raise UsageError(f"--routes: {found[0][1]} cannot be tried. {reasons[0]}")
    return {name: each.chosen(name, settings.routes) for name, each in routes.items()}


def _routes(name: str, dispatch: Dispatch) -> Routes:
    # This says in plainer words that an environment lacks the framework.
    package_versions(dispatch.settings.specs[name])
    try:
        return dispatch.call([dispatch.framework(name)], routes_of, name)
    except TaskError as error:
        spec = dispatch.settings.specs[name]
        where = f"the environment of {spec.python}" if isinstance(spec, ExternalBranch) else "here"
        raise UsageError(
            f"--branches: {name!r} does not load in {where}. {str(error).rstrip('.')}. Mend that "
            "installation, or leave the branch out. --verbose shows what it prints."
        ) from None
