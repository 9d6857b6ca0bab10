from typing import Any

from numpy import ndarray

type NDArray[Type] = ndarray[Any, Any]

def __getattr__(name: str) -> Any: ...
