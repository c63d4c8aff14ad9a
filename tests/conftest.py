import pytest


@pytest.fixture(autouse=True, scope="session")
def no_translation():
    """A long test would otherwise start a compiler. Those that want one ask for it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RUBBERKEY_TRANSLATE", "0")
        yield


@pytest.fixture(autouse=True, scope="session")
def no_note_of_compiling():
    """It would land on the standard error of whichever test came first."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rubberkey.compiler.native.complain", lambda _: None)
        yield
