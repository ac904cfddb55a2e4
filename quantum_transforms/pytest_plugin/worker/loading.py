"""Gives the tests the code with probes, or a mutant of it, and leaves the files as they are."""

import ast
import gc
import warnings
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import pytest

from quantum_transforms.marking import plain_name
from quantum_transforms.mutation.source.files import read_module
from quantum_transforms.mutation.source.module import Module, parse
from quantum_transforms.mutation.source.mutants import LineMutant, find_mutants, mutated_text
from quantum_transforms.pytest_plugin import pytest_internals
from quantum_transforms.pytest_plugin.messages import Mutant, Setup
from quantum_transforms.pytest_plugin.worker.probes import add_probes
from quantum_transforms.pytest_plugin.worker.project import is_library, real_path

Swaps = list[tuple[FunctionType, CodeType]]


class Loader:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.mutant: Mutant | None = None
        """What files that are imported from now on hold."""
        self._modules: dict[str, tuple[Module, list[LineMutant]]] = {}
        self._rewriters: dict[str, pytest.Config] = {}
        self._functions: dict[str, list[FunctionType]] = {}

    @property
    def mutated_files(self) -> set[str]:
        """Those imported so far that have mutants."""
        return {path for path, (_, mutants) in self._modules.items() if mutants}

    def install(self) -> None:
        usual = SourceFileLoader.get_code

        # On the class, so that a file that is loaded by its path is seen too. No `.pyc` is written.
        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            return self._code(loader.path) or usual(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]
        pytest_internals.intercept_rewritten_imports(self._execute)

    def _execute(self, module: ModuleType, config: pytest.Config) -> bool:
        filename = module.__file__ or ""
        self._rewriters[real_path(filename)] = config
        if code := self._code(filename):
            exec(code, module.__dict__)
        return code is not None

    def _code(self, filename: str) -> CodeType | None:
        path = real_path(filename)
        is_mutated = self.mutant is not None and self.mutant.path == path
        may_have_marks = self.setup.has_marks and not is_library(filename)
        if not (is_mutated or may_have_marks or path in self.setup.files):
            return None
        module, mutants = self._module(path)
        if self.mutant and is_mutated:
            edit = self.mutant.edit
            return self._compile(mutated_text(module.text, edit), filename, [edit])
        return self._compile(module.text, filename, mutants) if mutants else None

    def _module(self, path: str) -> tuple[Module, list[LineMutant]]:
        if path not in self._modules:
            module = read_module(Path(path))
            self._modules[path] = module, find_mutants(module)
        return self._modules[path]

    def _compile(self, text: str, filename: str, probed: list[LineMutant]) -> CodeType:
        path, tree = real_path(filename), parse(text, filename)
        statements = {each.statement for each in probed}
        add_probes(tree, path, statements, {each.function_line for each in probed})
        if path in self._rewriters:
            pytest_internals.rewrite_asserts(tree, text, filename, self._rewriters[path])
        with warnings.catch_warnings(action="ignore"):
            return compile(tree, filename, "exec", dont_inherit=True)

    def find_functions(self) -> None:
        """Lists the live functions of the files with mutants, once for all forks."""
        self._functions = {path: [] for path in self.mutated_files}
        for each in gc.get_objects():
            if type(each) is FunctionType:
                self._functions.get(real_path(each.__code__.co_filename), []).append(each)

    def swaps_for(self, mutant: Mutant) -> Swaps | None:
        """The live functions that change, with their new code. None if that does not fit them."""
        edit = mutant.edit
        # A function holds the code of those that it defines, so outer ones change too.
        functions = [
            each
            for each in self._functions.get(mutant.path, ())
            if f"{edit.function}.".startswith(f"{_name(each.__code__)[0]}.")
        ]
        if not functions:
            return []
        text = _only_around(self._module(mutant.path)[0], edit)
        compiled = self._compile(text, functions[0].__code__.co_filename, [edit])
        codes = {_name(each): each for each in _within(compiled)}
        swaps = [(each, code) for each in functions if (code := codes.get(_name(each.__code__)))]
        fits = all(each.__code__.co_freevars == code.co_freevars for each, code in swaps)
        return swaps if fits else None


def _only_around(module: Module, edit: LineMutant) -> str:
    """The mutant's file, blank but for the statement that has the edit. That compiles sooner."""
    lines = mutated_text(module.text, edit).split("\n")
    kept = [""] * len(lines)
    for statement in module.tree.body:
        start = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        end = statement.end_lineno or start
        is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
        if is_future or start <= edit.line <= end:
            kept[start - 1 : end] = lines[start - 1 : end]
    return "\n".join(kept)


def _within(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _within(inner)


def _name(code: CodeType) -> tuple[str, int]:
    return plain_name(code.co_qualname), code.co_firstlineno
