import sys

from rubberkey.frontends.batch.progress import progress_bar


def shown(capsys):
    with progress_bar(1200) as bar:
        for _ in range(1200):
            bar.update()
    return capsys.readouterr().err


def test_a_log_gets_a_few_whole_lines(capsys):
    assert shown(capsys) == "0/1,200 programs, ? to go\n1,200/1,200 programs\n"


def test_a_terminal_gets_one_line_that_is_drawn_over(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    text = shown(capsys)
    assert text.count("\n") == 1
    assert text.split("\r")[-1].strip() == "1,200/1,200 programs"
