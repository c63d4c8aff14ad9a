"""Writes docs/reference.md from the docstrings. Run it as `python tools/reference.py`.

It starts from the exported names, and follows the types of their attributes and results, so a new view
needs no entry here. The site shows the same classes and members through mkdocstrings.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import griffe

PROJECT = Path(__file__).resolve().parent.parent
PAGE = PROJECT / "docs/reference.md"
SOURCES = [PROJECT / part for part in (".", "media", "roms", "ula", "z80")]
EXPORTERS = "rubberkey", "rubberkey.gym"
OPAQUE = {"State"}  # users only hand it back
INTRODUCTION = """\
# Reference

<!-- Made from the docstrings by `python tools/reference.py`. Edit those, and not this file. -->

This page has every name that `rubberkey` and `rubberkey.gym` export, and then the objects that they hand out,
which you never make or import yourself. `help()` gives the same text. [The Python interface](python.md) shows
them in use.

A call with no "Returns" gives None. Besides what is listed, a call raises `Error` if it is given an argument
of the wrong kind, or if another thread is using the machine.
"""

Member = griffe.Object | griffe.Alias


class Comments(griffe.Extension):
    """Takes the comment at the end of a field's line as its docstring, and fences a class's example."""

    def on_class_instance(self, *, cls: griffe.Class, **_: Any) -> None:
        if text := cls.docstring:
            text.value = re.sub(r"^>>> .*", r"```pycon\n\g<0>\n```", text.value, flags=re.M | re.S)

    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: Any) -> None:
        if (
            not attr.docstring
            and attr.lines
            and (found := re.search(r"  # (?!noqa|type:)(.+)", attr.lines[0]))
        ):
            text = found[1][0].upper() + found[1][1:]
            attr.docstring = griffe.Docstring(text.removesuffix(".") + ".", parent=attr)


def members(item: Member) -> list[Member]:
    """A class's public attributes and then its methods, with those that it inherits from our classes."""
    if not item.is_class or item.name in OPAQUE:
        return []
    public = [
        member
        for name, member in (item.members | item.inherited_members).items()
        if not name.startswith("_") and (member.docstring or member.is_function or member.annotation)
    ]
    return sorted(public, key=lambda member: member.is_function)


def _types_handed_out(item: Member) -> Iterator[str]:
    indexing = [item.members[name] for name in ["__getitem__"] if name in item.members]
    for annotation in [*getattr(item, "bases", []), *(each.annotation for each in members(item) + indexing)]:
        if isinstance(annotation, griffe.Expr):
            is_base = any(annotation is base for base in getattr(item, "bases", []))
            parts = [part for part in annotation.iterate(flat=True) if isinstance(part, griffe.ExprName)]
            yield from (part.canonical_path for part in parts[is_base:])  # of Sequence[Step], only Step


def public_objects() -> dict[str, Member]:
    """What is exported and then what that hands out, each by the path under which it is documented."""
    loader = griffe.GriffeLoader(
        extensions=griffe.load_extensions(Comments), search_paths=SOURCES, allow_inspection=False
    )
    for package in "rubberkey", "rubberkey_media", "rubberkey_z80":
        loader.load(package, try_relative_path=False)
    tree = loader.modules_collection
    exported = [f"{module}.{name}" for module in EXPORTERS for name in tree[module].exports]
    exported.sort(key=lambda path: path != "rubberkey.Spectrum")
    found = [tree[path].final_target for path in exported]
    for item in found:
        for path in _types_handed_out(item):
            with suppress(KeyError, griffe.AliasResolutionError):  # a type that is not ours
                kind = tree[tree[path].canonical_path]
                if kind.is_class and not kind.name.startswith("_") and kind not in found:
                    found.append(kind)
    views = sorted(found[len(exported) :], key=lambda kind: kind.name)
    return dict(zip(exported, found, strict=False)) | {kind.path: kind for kind in views}


def _signature(name: str, function: Member) -> str:
    words = []
    for parameter in function.parameters:
        if parameter.kind is griffe.ParameterKind.keyword_only and "*" not in words:
            words.append("*")
        if parameter.kind is griffe.ParameterKind.var_keyword:
            words.append(f"**{parameter.name}")
        elif parameter.name not in ("self", "cls"):
            words.append(parameter.name + ("" if parameter.default is None else f"={parameter.default}"))
    result = "" if str(function.returns) == "None" else f" -> {function.returns}"
    return f"```text\n{name}({', '.join(words)}){result}\n```"


def _prose(item: Member) -> Iterator[str]:
    for section in item.docstring.parse("google", warnings=False) if item.docstring else ():
        kind, value = section.kind.value, section.value
        if kind == "text":
            yield value
        elif kind == "parameters":
            yield "\n".join(f"- `{each.name}`: {_one_line(each.description)}" for each in value)
        elif kind == "returns":
            yield "**Returns:** " + " ".join(_one_line(each.description) for each in value)
        elif kind == "raises":
            yield from (f"**Raises `{each.annotation}`:** {_one_line(each.description)}" for each in value)
        else:
            raise ValueError(f"{item.path}: the reference cannot show a docstring's {kind} section")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _row(attribute: Member) -> str:
    kind = f"`{attribute.annotation}`" if attribute.annotation else ""
    text = _one_line(attribute.docstring.value) if attribute.docstring else ""
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{attribute.name}`", kind, text)) + " |"


def _section(item: Member, is_exported: bool, shown: dict[str, str]) -> Iterator[str]:
    yield f"## {item.name}"
    if item.is_function:
        yield _signature(item.name, item)
    yield from _prose(item)
    if is_exported and (constructor := item.members.get("__init__")) and constructor.docstring:
        yield _signature(item.name, constructor)
        yield from _prose(constructor)
    if rows := [_row(member) for member in members(item) if member.is_attribute]:
        yield "\n".join(["| Attribute | Type | Meaning |", "|---|---|---|", *rows])
    shared = []
    for method in (member for member in members(item) if member.is_function):
        title = f"{item.name}.{method.name}"
        if (first := shown.setdefault(method.canonical_path, title)) != title:
            shared.append(f"[`{method.name}`](#{first.replace('.', '').lower()})")
        else:
            yield from (f"### {title}", _signature(method.name, method), *_prose(method))
    if shared:
        yield from (f"### Other methods of {item.name}", f"These are described above: {', '.join(shared)}.")


def markdown(objects: dict[str, Member]) -> str:
    """The page, as plain Markdown."""
    parts = [INTRODUCTION, ", ".join(f"[{each.name}](#{each.name.lower()})" for each in objects.values())]
    shown: dict[str, str] = {}
    for path, item in objects.items():
        parts += _section(item, path != item.path, shown)
    return "\n\n".join(part.strip() for part in parts) + "\n"


def directives(objects: dict[str, Member]) -> str:
    """The same page, as instructions to mkdocstrings."""
    parts = [INTRODUCTION]
    for path, item in objects.items():
        names = [member.name for member in members(item)] or "false"
        is_made = str(path != item.path).lower()
        parts.append(
            f"::: {path}\n    options:\n      members: {names}\n      merge_init_into_class: {is_made}"
        )
    return "\n\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(markdown(public_objects()), encoding="utf-8", newline="\n")
