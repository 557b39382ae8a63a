"""Finds the mocks, and the user's own objects, that sit in `sys.modules` or in an installed module.

It looks twice for each test file, so what has not changed is passed over without a step in Python,
and without `id`, which raises an audit event.
"""

import sys
from itertools import compress, count, repeat
from operator import is_not, ne, or_
from types import FunctionType, ModuleType

from .fingerprint import members_of_module, origin_of_class
from .origins import USER, origin_of


def _is_stand_in(value):
    """Whether a test may have put this in the place of something installed."""
    cls = type(value)
    if cls is FunctionType:
        return origin_of(value.__code__.co_filename) is USER
    mock = getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ())
    return issubclass(cls, mock) or origin_of_class(value if issubclass(cls, type) else cls) is USER


class StandIns:
    def __init__(self, on_own_module):
        self._on_own_module = on_own_module
        self._forget()

    def _forget(self):
        self._modules = []  # What `sys.modules` held at the last look.
        # For each installed one: its name, a live view of its members, and those at the last look.
        self._names, self._views, self._members = [], [], []
        self._found = {}  # By name: the ids of its stand-ins, if it has any.

    def has_new_modules(self):
        return len(self._modules) != len(sys.modules)

    def _note(self, name, members):
        self._found[name] = {id(each) for each in members if _is_stand_in(each)}
        if not self._found[name]:
            del self._found[name]

    def _take_in(self, name, module):
        if not issubclass(type(module), ModuleType):
            self._note(name, [module])
            return
        namespace = members_of_module(module)
        source = namespace.get("__file__")
        if type(source) is str and origin_of(source) is USER:
            self._on_own_module(source, namespace)
        else:
            self._names.append(name)
            self._views.append(namespace.values())
            self._members.append([])

    def _changed_places(self):
        """`==` would run the members' own code."""
        differ = map(any, map(map, repeat(is_not), self._views, self._members))
        resized = map(ne, map(len, self._views), map(len, self._members))
        return [*compress(count(), map(or_, differ, resized))]

    def find(self):
        loaded = sys.modules.copy()
        modules = [*loaded.values()]
        if len(modules) < len(self._modules) or any(map(is_not, modules, self._modules)):
            self._forget()
        for name in [*loaded][len(self._modules) :]:
            self._take_in(name, loaded[name])
        self._modules = modules
        for place in self._changed_places():
            self._members[place] = [*self._views[place]]
            self._note(self._names[place], self._members[place])
        return self._found.copy()
