"""The printer's paper and the Kempston mouse in the window."""

import pygame


def test_the_paper_comes_up_and_is_saved_and_rewound(player):
    player.run('10 LPRINT "receipt"')
    player.until(lambda: player.zx.printer.text == "receipt")
    player.wait(30)
    assert player.controls.view == "paper"
    player.tap("f12")
    folder = player.home / "Pictures" / "Rubberkey"
    assert (folder / "test paper.txt").read_text() == "receipt\n" and (folder / "test paper.png").exists()
    player.click(290, 408)
    assert player.zx.printer.text == ""
    player.down("f6")
    player.until(lambda: player.zx.printer.text == "receipt", turns=10)


def test_a_program_that_reads_the_mouse_gets_the_hosts(player):
    player.run(
        "10 PRINT AT 0,0;IN 64479;TAB 4;IN 65503;TAB 8: IF IN 64223=255 THEN GO TO 10\n20 PRINT 'IN 64223"
    )
    player.post(pygame.MOUSEMOTION, pos=(200, 120), rel=(150, 3))
    player.shows("150 253")
    player.post(pygame.MOUSEBUTTONDOWN, pos=(200, 120), button=pygame.BUTTON_RIGHT)
    player.shows("254")
    assert player.app._mouse.is_captured
    player.tap("f7")
    assert not player.app._mouse.is_captured
