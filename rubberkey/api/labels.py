"""`zx.labels`: the symbols that have been loaded."""

from collections.abc import Iterator, Mapping

from rubberkey.api.handle import View


class Labels(View, Mapping[str, int]):
    """A read-only mapping from each label's name to its value. `load_labels` adds to it."""

    def __getitem__(self, name: str) -> int:
        return self._engine.symbols.values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._engine.symbols.values)

    def __len__(self) -> int:
        return len(self._engine.symbols.values)

    def __repr__(self) -> str:
        return repr(self._engine.symbols.values)
