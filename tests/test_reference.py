"""docs/reference.md is complete and current, and so are the docstrings that it is made from."""

import inspect
import re
import runpy
from importlib import import_module

import pytest

from tests import support, test_layers


@pytest.fixture(scope="module")
def tool():
    support.module("griffe")
    return runpy.run_path(str(support.PROJECT / "tools/reference.py"))


@pytest.fixture(scope="module")
def objects(tool):
    return tool["public_objects"]()


def test_it_is_current(tool, objects):
    is_current = tool["PAGE"].read_text("utf-8") == tool["markdown"](objects)
    assert is_current, "run: python tools/reference.py"


def test_it_has_what_is_exported_and_what_a_live_machine_hands_out():
    support.module("gymnasium")
    page = (support.PROJECT / "docs/reference.md").read_text("utf-8")
    sections = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", page, re.M | re.S))
    modules = map(import_module, ["rubberkey", "rubberkey.gym"])
    exported = [getattr(module, name) for module in modules for name in module.__all__]
    live = test_layers.public_objects()
    views = [getattr(live[0], name) for name in dir(live[0]) if not name.startswith("_")]
    views = [view for view in views if type(view).__module__.startswith("rubberkey")]
    absent = []
    for item in {*exported, *map(type, [*live, *views])}:
        ours = [base for base in getattr(item, "__mro__", ()) if base.__module__.startswith("rubberkey")]
        names = {name for base in ours for name in vars(base) if not name.startswith("_")}
        text = sections.get(item.__name__, "")
        absent += [item.__name__] * (not text)
        for name in names - {"counts_code", "exit_status", "metadata"}:  # for our own code and Gymnasium's
            absent += [f"{item.__name__}.{name}"] * (not re.search(rf"`{name}`|\.{name}\n", text))
    assert absent == []


def test_every_call_describes_its_arguments_and_its_result(tool, objects):
    calls = [each for item in objects.values() for each in [item, *tool["members"](item)] if each.is_function]
    calls += [objects[path]["__init__"] for path in objects if path.endswith(("Spectrum", "Env"))]
    assert len(calls) > 80
    faults = []
    for call in calls:
        text = inspect.cleandoc(call.docstring.value) if call.docstring else ""
        faults += [f"{call.path} has no docstring"] * (not text)
        for name in {parameter.name for parameter in call.parameters} - {"self", "cls", "_"}:
            if not re.search(rf"^    \**{name}: ", text, re.M):
                faults.append(f"{call.path} lacks {name} under Args:")
        if str(call.returns) != "None" and "\nReturns:\n" not in text:
            faults.append(f"{call.path} lacks Returns:")
        if re.search(r"^ +raise ", call.source, re.M) and "\nRaises:\n" not in text:
            faults.append(f"{call.path} lacks Raises:")
    assert faults == []
