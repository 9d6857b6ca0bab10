# For mypy, in place of numpy's own stubs. Those have up to 63 overloads a method, and mypy's time grows
# exponentially as calls of them nest: one line took minutes. Here an array is still a type of its own, which
# None or a Photo cannot stand for. What numpy's functions take and give is left to the tests.
from collections.abc import Callable, Iterator
from typing import Any

type _Operator = Callable[[Any, Any], Any]

class ndarray[Shape = Any, Type = Any]:
    shape: tuple[Any, ...]
    ndim: int
    size: int
    def __getattr__(self, name: str) -> Any: ...
    def tolist(self) -> Any: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __float__(self) -> float: ...
    def __int__(self) -> int: ...
    def __neg__(self) -> Any: ...
    def __abs__(self) -> Any: ...
    def __invert__(self) -> Any: ...
    def __setitem__(self, key: Any, value: Any, /) -> None: ...
    __getitem__: _Operator
    __eq__: _Operator
    __ne__: _Operator
    __lt__: _Operator
    __le__: _Operator
    __gt__: _Operator
    __ge__: _Operator
    __add__: _Operator
    __radd__: _Operator
    __sub__: _Operator
    __rsub__: _Operator
    __mul__: _Operator
    __rmul__: _Operator
    __matmul__: _Operator
    __rmatmul__: _Operator
    __truediv__: _Operator
    __rtruediv__: _Operator
    __floordiv__: _Operator
    __rfloordiv__: _Operator
    __mod__: _Operator
    __rmod__: _Operator
    __pow__: _Operator
    __rpow__: _Operator
    __and__: _Operator
    __rand__: _Operator
    __or__: _Operator
    __ror__: _Operator
    __xor__: _Operator
    __rxor__: _Operator
    __rshift__: _Operator
    __rrshift__: _Operator

def __getattr__(name: str) -> Any: ...
