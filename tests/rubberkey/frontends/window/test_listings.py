import pygame
import pytest

from rubberkey_media.listing import convert

PAGE = 'Stars\n\n10 PRINT "\\a\\:: x";\n  AT 2,2;"£"\n20 IF 1<=2 THEN goto 30: REM to  do\nTyped by Ann.\n'


@pytest.fixture
def paste(player, monkeypatch):
    def run(words):
        monkeypatch.setattr(pygame.scrap, "get_text", lambda: words)
        player.tap("insert")
        player.until(lambda: not player.session.is_pasting)
        player.wait(2)

    player.wait()
    return run


def stored(player):
    return convert.read(player.zx.basic.listing).lines


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_a_pasted_page_gives_the_bytes_of_the_file(model, player, paste):
    player.controls.change_machine(model=model)
    player.wait()
    paste(PAGE)
    assert stored(player) == convert.read(PAGE).lines
    assert [finding.row for finding in player.controls.faults.findings] == [4, 6]


def test_lines_are_added_to_the_program_and_commands_are_obeyed(player, paste):
    paste("10 LET a=6")
    paste("20 PRINT a*7\r\nRUN\r\n")
    player.shows("42")
    assert not player.controls.faults.findings


def test_pasting_stops_at_a_rejected_line(player, paste):
    paste("10 CLS\n20 GO TO 1O\n30 STOP\n")
    assert player.zx.basic.listing == "10 CLS\n"
    assert "no more was typed: 20 GO TO 1O" in player.said
    paste("30 STOP\n")
    assert "finish or delete the line" in player.said


def test_a_listing_pasted_over_a_running_program_is_opened(player, paste):
    player.run("10 GO TO 10")
    player.wait(60)
    paste('10 PRINT "pasted"')
    player.shows("pasted\n")


def test_a_line_that_cannot_be_typed_never_replaces_a_program(player, paste):
    paste('10 PRINT "\\{INK 2}red"')
    player.shows("0 OK")
    player.wait()
    paste('20 PRINT "\\{INK 1}blue"')
    assert "no way to type" in player.said
    assert player.zx.basic.listing == '10 PRINT "\\{INK 2}red"\n'


@pytest.mark.filterwarnings("ignore::rubberkey.MediaWarning")
def test_findings_are_shown_while_the_program_runs(player):
    player.run('10 PRINT "it runs": STOP\n20 PRNT 1\n30 GO TO 1O')
    player.shows("it runs")
    assert (player.controls.view, player.view.count()) == ("faults", 2)
    player.run("10 CLS")
    assert player.controls.view is None
