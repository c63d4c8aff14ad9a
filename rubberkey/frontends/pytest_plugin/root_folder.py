"""Keeps the path of an earlier coverage report from moving pytest's root folder.

pytest chooses its root and its configuration before it knows a plugin's options. So it takes the PATH of
`--option PATH` for a test's, once that file exists.
"""

import os
from contextlib import suppress

import pytest

_OPTIONS = ("--basic-coverage", "--source-coverage")


def start_again_if_misled(config: pytest.Config) -> int | None:
    """Run pytest with `--option=PATH`, and give its status. None if PATH can have made no difference."""
    given, words, reports = config.invocation_params, list[str](), list[str]()
    for word in map(str, given.args):
        if words and words[-1] in _OPTIONS:
            words[-1] += f"={word}"
            reports.append(word)
        else:
            words.append(word)
    tests = [word.partition("::")[0] for word in config.getoption("file_or_dir")] if reports else []
    if hasattr(config, "workerinput") or _common_folder(tests) == _common_folder(tests + reports):
        return None
    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()  # it has taken standard input, which --pdb needs
    return pytest.main(words, given.plugins and list(given.plugins))


def _common_folder(words: list[str]) -> str | None:
    """The folder from which pytest would search for its configuration."""
    paths = [os.path.abspath(word) for word in words if os.path.exists(word)] or [os.getcwd()]
    folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in paths]
    with suppress(ValueError):  # on two drives
        return os.path.commonpath(folders)
    return None
