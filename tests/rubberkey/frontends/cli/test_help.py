import pytest

from rubberkey.frontends.cli import main


def shown(capsys, *words):
    with pytest.raises(SystemExit) as end:
        main(words)
    assert not end.value.code
    return capsys.readouterr().out


@pytest.mark.parametrize("command", [[], ["run"], ["cpm"]])
def test_help_is_as_the_option(capsys, command):
    text = shown(capsys, "help", *command)
    assert text == shown(capsys, *command, "--help") and " ".join(["usage: rubberkey", *command]) in text


def test_help_for_no_such_command(capsys):
    assert main(["help", "rnu"]) == 2
    assert "no command 'rnu'" in capsys.readouterr().err
