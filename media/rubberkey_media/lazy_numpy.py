"""numpy, imported when it is first used. That takes a third of a start, and many runs need no array."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["NDArray", "np"]

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
else:

    class _Numpy:
        def __getattr__(self, name: str) -> Any:
            setattr(self, name, value := getattr(import_module("numpy"), name))
            return value

    np, NDArray = _Numpy(), Any  # the second is named only in annotations
