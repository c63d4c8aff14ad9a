"""Measurements as pictures and for other viewers: flame graphs, a plot of frames, and a sweep's spread."""

import json
from collections.abc import Container, Mapping, Sequence
from html import escape
from zlib import crc32

Paths = Mapping[tuple[str, ...], int]  # from the outermost routine in, and the T-states of the last alone
WAITING = "(waiting in HALT)"

_WIDTH, _MARGIN, _ROW, _LETTER = 1200, 10, 18, 7.3
_PLOT_LEFT, _PLOT_TOP, _PLOT_HEIGHT = 70, 40, 240
_BLUE, _RED, _GREY = "#4878b0", "#d03030", "#c8c8c8"


def _svg(height: int, title: str, parts: list[str]) -> str:
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="monospace" font-size="12">'
    )
    rows = [head, _box(0, 0, _WIDTH, height, "white"), _text(_MARGIN, 20, title), *parts, "</svg>"]
    return "\n".join(rows) + "\n"


def _box(x: float, y: float, width: float, height: float, colour: str, tip: str = "") -> str:
    shape = f'<rect x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}" fill="{colour}">'
    return shape + (f"<title>{escape(tip)}</title>" if tip else "") + "</rect>"


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" pointer-events="none">{escape(text)}</text>'


def flame_graph(paths: Paths) -> str:
    total, spans, done = sum(paths.values()), dict[tuple[str, ...], list[int]](), 0
    for path, tstates in sorted(paths.items()):
        for depth in range(1, len(path) + 1):
            spans.setdefault(path[:depth], [done, 0])[1] += tstates
        done += tstates
    scale = (_WIDTH - 2 * _MARGIN) / (total or 1)
    spans = {path: span for path, span in spans.items() if span[1] * scale >= 0.1}
    height, parts = 40 + _ROW * max(map(len, spans), default=0), []
    for path, (start, tstates) in spans.items():
        x, y = _MARGIN + start * scale, height - _MARGIN - _ROW * len(path)
        width, name = tstates * scale, path[-1]
        shade = crc32(name.encode())
        colour = _GREY if name == WAITING else f"rgb(245,{130 + shade % 100},{60 + (shade >> 8) % 50})"
        tip = f"{name}: {tstates:,} T-states, {tstates / total:.1%}"
        parts.append(_box(x, y, max(width - 0.5, 0.1), _ROW - 1, colour, tip))
        if (room := int((width - 6) / _LETTER)) >= min(len(name), 3):
            parts.append(_text(x + 3, y + 13, name if len(name) <= room else f"{name[: room - 1]}…"))
    return _svg(height, f"{total:,} T-states. Each routine stands on its caller.", parts)


def speedscope(paths: Paths) -> str:
    names = {name: index for index, name in enumerate(sorted({name for path in paths for name in path}))}
    profile = {"type": "sampled", "name": "T-states", "unit": "none", "startValue": 0}
    samples = {"samples": [[names[name] for name in path] for path in paths], "weights": [*paths.values()]}
    return json.dumps(
        {
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "exporter": "rubberkey",
            "shared": {"frames": [{"name": name} for name in names]},
            "profiles": [profile | {"endValue": sum(paths.values())} | samples],
        }
    )


def frame_plot(
    busy: Sequence[int],
    missed: Sequence[int],
    first: int,
    length: int,
    budget: int | None,
    over: Container[int],
) -> str:
    """An SVG bar chart of busy T-states. Where frames must share a bar, it shows the worst."""
    room, floor, top = _WIDTH - _PLOT_LEFT - _MARGIN, _PLOT_TOP + _PLOT_HEIGHT, max(length, budget or 0)
    group, lost, parts = -(-len(busy) // room) or 1, set(missed), []
    width = room / max(-(-len(busy) // group), 1)
    for bar, start in enumerate(range(0, len(busy), group)):
        frames = range(start, min(start + group, len(busy)))
        worst, x = max(frames, key=busy.__getitem__), _PLOT_LEFT + bar * width
        height, is_over = busy[worst] / top * _PLOT_HEIGHT, any(first + frame in over for frame in frames)
        tip = f"frame {first + worst}: {busy[worst]:,} T-states"
        parts.append(_box(x, floor - height, width - (width > 4), height, _RED if is_over else _BLUE, tip))
        if (frame := next((frame for frame in frames if frame in lost), None)) is not None:
            parts.append(
                _box(x, floor + 3, max(width, 2), 6, "black", f"frame {first + frame}: no interrupt")
            )
    for level, colour in (0, _GREY), (length, _GREY), (budget, _RED):
        if level is not None:
            y = floor - level / top * _PLOT_HEIGHT
            parts += _box(_PLOT_LEFT, y, room, 1, colour), _text(_PLOT_LEFT - 6, y + 4, f"{level:,}", "end")
    parts.append(_text(_PLOT_LEFT, floor + 24, f"frame {first}"))
    parts.append(_text(_WIDTH - _MARGIN, floor + 24, f"frame {first + max(len(busy) - 1, 0)}", "end"))
    title = "Busy T-states in each frame. A black mark below is a missed interrupt."
    return _svg(floor + 34, title + " Red is over the budget." * (budget is not None), parts)


def histogram(counts: Sequence[int], first: int, width: int, mean: float, title: str) -> str:
    """An SVG bar chart of how many inputs took each time. A bar covers `width` times, from `first` on."""
    room, floor, top = _WIDTH - _PLOT_LEFT - _MARGIN, _PLOT_TOP + _PLOT_HEIGHT, max(counts)
    step, parts = room / len(counts), []
    for bar, count in enumerate(counts):
        low, height = first + bar * width, max(count / top * _PLOT_HEIGHT, 2)  # a lone worst case must show
        tip = f"{low:,}{f' to {low + width - 1:,}' * (width > 1)} T-states: {count:,}"
        if count:
            parts.append(_box(_PLOT_LEFT + bar * step, floor - height, step - (step > 4), height, _BLUE, tip))
    for y, level in (floor, 0), (_PLOT_TOP, top):
        parts += _box(_PLOT_LEFT, y, room, 1, _GREY), _text(_PLOT_LEFT - 6, y + 4, f"{level:,}", "end")
    for bar in range(0, len(counts), -(-len(counts) // 12)):
        x = _PLOT_LEFT + (bar + 0.5) * step
        parts += _box(x, floor, 1, 5, "black"), _text(x, floor + 18, f"{first + bar * width:,}", "middle")
    parts.append(_box(_PLOT_LEFT + (mean - first + 0.5) / width * step, _PLOT_TOP, 1, _PLOT_HEIGHT, _RED))
    parts.append(
        _text(_PLOT_LEFT + room / 2, floor + 36, "Inputs by T-states. The red line is the mean.", "middle")
    )
    return _svg(floor + 46, title, parts)
