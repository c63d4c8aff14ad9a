"""MkDocs hooks that let pages written for reading in the repository serve as the site too."""

import posixpath
import re
import runpy
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

PROJECT = Path(__file__).resolve().parent.parent
ROOT_PAGES = {"README.md": "start.md", "CHANGELOG.md": "changelog.md", "CONTRIBUTING.md": "contributing.md"}
LINK = re.compile(r"(?<=\]\()(?!https?:)[^)#\s]+")


def _target(source: str, link: str) -> str:
    """The path in the project to which a link on a page leads."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), link))


def _uri(path: str) -> str:
    """Where the site has a file or folder of the project."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return ROOT_PAGES.get(path) or f"source-{re.sub(r'[/.]+', '-', path)}.md"


def _relinked(source: str, text: str) -> str:
    def relink(link: re.Match[str]) -> str:
        target = _target(source, link[0])
        return _uri(target) if (PROJECT / target).exists() else link[0]

    return LINK.sub(relink, text)


def _source_page(path: str) -> str:
    """A page that shows a file, or the sources in a folder."""
    top = PROJECT / path
    kinds = ".asm", ".bas", ".ini", ".json", ".md", ".py", ".yml"
    files = [top] if top.is_file() else sorted(each for each in top.rglob("*") if each.suffix in kinds)
    parts = [f"---\nsearch:\n  exclude: true\n---\n# {path}"]
    for file in files:
        name = file.relative_to(PROJECT).as_posix()
        parts.append(f'````{file.suffix[1:] or "text"} title="{name}"\n{file.read_text("utf-8")}````')
    return "\n\n".join(parts)


def on_files(files: Files, config: Any) -> Files:
    """Add the pages at the project's root, and whatever else outside docs/ a page links to."""
    pages = [*ROOT_PAGES, *(f"docs/{file.src_uri}" for file in files.documentation_pages())]
    texts = {page: (PROJECT / page).read_text("utf-8") for page in pages}
    linked = {_target(page, link) for page, text in texts.items() for link in LINK.findall(text)}
    for path in sorted(linked | set(ROOT_PAGES)):
        if not path.startswith("docs/") and (PROJECT / path).exists():
            text = _relinked(path, texts[path]) if path in ROOT_PAGES else _source_page(path)
            files.append(File.generated(config, _uri(path), content=text))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    """Hand the reference to mkdocstrings, and point links that leave docs/ at the site's copies."""
    if page.file.src_uri == "reference.md":
        reference = runpy.run_path(str(PROJECT / "tools/reference.py"))
        return reference["directives"](reference["public_objects"]())
    return markdown if page.file.generated_by else _relinked(f"docs/{page.file.src_uri}", markdown)
