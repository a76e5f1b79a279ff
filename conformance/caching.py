"""A cached property for objects that many threads make."""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """That of Python 3.11 has one lock for all instances, at which a search's hundreds of watches queue up."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))
