"""A dict that can be shared, because nobody can change it."""

import copy
from typing import Any, NoReturn, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Frozen(dict[Key, Value]):
    """A read-only dict. Any copy of it, and ``frozen | {key: value}``, is an ordinary one."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "This dict is shared, so it cannot be changed. Change a copy, dict(...); for a "
            "variant of a world, use dataclasses.replace(world, prior=...)."
        )

    __setitem__ = __delitem__ = clear = pop = popitem = setdefault = update = _refuse

    def __ior__(self, other: Any) -> Any:  # type: ignore[misc]
        return self | dict(other)

    def __copy__(self) -> dict[Key, Value]:
        return dict(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> dict[Key, Value]:
        return copy.deepcopy(dict(self), memo)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),), vars(self)
