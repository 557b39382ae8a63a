"""Finds the state that a test file leaves behind for the others of its session.

A place of state is named by the user's file through which others can see it, or by SHARED.
"""

import os
import sys
from collections import defaultdict
from os.path import abspath
from types import FunctionType, ModuleType

from .fingerprint import fingerprint, members_of_module, origin_of_class
from .graph import SHARED
from .origins import USER, origin_of

_variables = vars(os.environ)["_data"]  # Reading `os.environ` itself is traced.


def _is_stand_in(value):
    """Whether a test may have put this in the place of something installed."""
    cls = type(value)
    if cls is FunctionType:
        return origin_of(value.__code__.co_filename) is USER
    mock = getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ())
    return issubclass(cls, mock) or origin_of_class(value if issubclass(cls, type) else cls) is USER


class Leftovers:
    def __init__(self, graph):
        self._graph = graph
        self._holders = defaultdict(dict)  # By place, and then by name: [object, fingerprint].
        self._installed = {}  # By name: the module, its members, their ids, and its stand-ins.
        self._watched = {}  # By name: the user's modules that have a fingerprint.
        self._process = None
        self._module_count = 0
        self.own_folders = set()  # pytest puts these on the path itself.
        self.by_file = defaultdict(set)

    def watch_module(self, source, members):
        """From the end of its import on, as the next import may change it already."""
        if "" not in self._holders[source] and not getattr(
            members.get("__spec__"), "_initializing", False
        ):
            self.watch(source, "", members)

    def watch(self, place, name, holder):
        self._holders[place][name] = [holder, fingerprint(holder)]

    def forget(self, place, name):
        self._holders[place].pop(name, None)

    def _look_at_module(self, name, module):
        """Returns its stand-ins, unless it is the user's."""
        if not issubclass(type(module), ModuleType):
            return [(name, id(module))] if _is_stand_in(module) else []
        members = members_of_module(module)
        source = members.get("__file__")
        if type(source) is str and origin_of(source) is USER:
            self.watch_module(abspath(source), members)
            if "" in self._holders[abspath(source)]:
                self._watched[name] = module
            return []
        values = list(members.values())
        stand_ins = [(name, id(each)) for each in values if _is_stand_in(each)]
        self._installed[name] = (module, members, [*map(id, values)], stand_ins)
        return stand_ins

    def _look_at_modules(self):
        """Returns the stand-ins among those that are not the user's, and in them."""
        stand_ins = []
        for name, module in list(sys.modules.items()):
            known = self._installed.get(name)
            if known and known[0] is module and known[2] == [*map(id, known[1].values())]:
                stand_ins += known[3]
            elif self._watched.get(name, self) is not module:
                stand_ins += self._look_at_module(name, module)
        self._module_count = len(sys.modules)
        return set(stand_ins)

    def _take_changes(self, places):
        variables = {**_variables, b"PYTEST_CURRENT_TEST": None}
        folder = os.readlink("/proc/self/cwd")
        path = {entry for entry in sys.path if type(entry) is str} - self.own_folders
        process = (variables, folder, path, self._look_at_modules())
        changed = {SHARED} if process != self._process else set()
        self._process = process
        for place in places & self._holders.keys():
            for holder in self._holders[place].values():
                before, holder[1] = holder[1], fingerprint(holder[0])
                if holder[1] != before:
                    changed.add(place)
        return changed

    def begin(self):
        """What pytest and each conftest.py have done until now happens in every session."""
        if self._module_count != len(sys.modules):
            self._take_changes(set())

    def end(self, path):
        """After its import, or its tests. Whoever can see what it left then depends on it."""
        inputs = self._graph.reach(path)[0] | self._graph.reach(SHARED)[0]
        places = {key for kind, key in inputs if kind == "file"}
        for place in self._take_changes(places | {SHARED}):
            self.by_file[path].add(place)
            self._graph.add(place, {("file", path)})
