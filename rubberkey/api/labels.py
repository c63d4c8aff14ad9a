"""`zx.labels`."""

from collections.abc import Iterator, Mapping

from rubberkey.engine.engine import Engine


class Labels(Mapping[str, int]):
    """Each label's value, by its name."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __getitem__(self, name: str) -> int:
        return self._engine.symbols.values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._engine.symbols.values)

    def __len__(self) -> int:
        return len(self._engine.symbols.values)

    def __repr__(self) -> str:
        return repr(self._engine.symbols.values)
