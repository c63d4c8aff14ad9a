"""The window's main loop."""

import pygame

from rubberkey.spectrum import Spectrum


def play(zx: Spectrum) -> None:
    pygame.display.init()
    if pygame.display.get_driver() in ("dummy", "offscreen"):
        zx.run(frames=100)
        print(zx.screen.text)
        return
    surface, clock = pygame.display.set_mode((640, 480)), pygame.Clock()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                name = pygame.key.name(event.key).replace("return", "enter")
                if name in ("enter", "space") or (len(name) == 1 and name.isascii() and name.isalnum()):
                    (zx.hold if event.type == pygame.KEYDOWN else zx.release)(name)
        zx.run(frames=1)
        picture = pygame.image.frombuffer(zx.screen.pixels.data, (320, 240), "RGB")
        surface.blit(pygame.transform.scale_by(picture, 2))
        pygame.display.flip()
        clock.tick(50)
