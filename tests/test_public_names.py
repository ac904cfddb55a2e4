"""Each public name has a docstring with its arguments, its result, and an example that works."""

import doctest
import inspect
import re
import tempfile

import apache_beam as beam
import pytest

import quantum_transforms as qt
from quantum_transforms import marking


def arguments_of(thing):
    if thing is qt.Settings:
        return list(thing.model_fields)
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return []
    if inspect.isclass(thing) and thing.__init__ is beam.PTransform.__init__:
        return []
    return [name for name in inspect.signature(thing).parameters if name not in ("self", "cls")]


@pytest.mark.parametrize("name", qt.__all__)
def test_a_docstring_gives_the_arguments_and_the_result(name):
    thing = getattr(qt, name)
    text = inspect.cleandoc(vars(thing)["__doc__"] if inspect.isclass(thing) else thing.__doc__)
    assert re.findall(r"^    ([a-z_]+): ", text.partition("Example:")[0], re.M) == arguments_of(
        thing
    )
    if inspect.isfunction(thing) or issubclass(thing, beam.PTransform):
        assert "\nReturns:\n" in text


@pytest.mark.parametrize("kind", [qt.Branch, qt.Histogram, qt.RunResult, qt.Settings])
def test_a_method_names_its_arguments(kind):
    for name, member in vars(kind).items():
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        if inspect.isfunction(function) and not name.startswith("_"):
            assert function.__doc__, name
            for argument in arguments_of(function):
                assert re.search(f"`{argument}`|{argument}: ", function.__doc__), (name, argument)


@pytest.mark.parametrize("name", qt.__all__)
def test_the_example_works(name, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(marking, "marks", set())
    text, namespace = getattr(qt, name).__doc__, {"__name__": "example"}
    example = doctest.DocTestParser().get_doctest(text, namespace, name, None, None)
    assert any(f"qt.{name}" in each.source for each in example.examples)
    complaints = []
    doctest.DocTestRunner().run(example, out=complaints.append)
    assert not complaints, "".join(complaints)
