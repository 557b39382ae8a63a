"""Finds the state that a test file leaves behind for the others of its session.

A place of state is named by the user's file through which others can see it, or by SHARED.
"""

import os
import sys
from collections import defaultdict
from os.path import abspath

from .fingerprint import fingerprint
from .graph import SHARED
from .stand_ins import StandIns

_variables = vars(os.environ)["_data"]  # Reading `os.environ` itself is traced.


class Leftovers:
    def __init__(self, graph):
        self._graph = graph
        self._holders = defaultdict(dict)  # By place, and then by name: [object, fingerprint].
        self._stand_ins = StandIns(self.watch_module)
        self._process = None
        self.own_folders = set()  # pytest puts these on the path itself.
        self.by_file = defaultdict(set)

    def watch_module(self, source, members):
        """From the end of its import on, as the next import may change it already."""
        source = abspath(source)
        if "" not in self._holders[source] and not getattr(
            members.get("__spec__"), "_initializing", False
        ):
            self.watch(source, "", members)

    def watch(self, place, name, holder):
        self._holders[place][name] = [holder, fingerprint(holder)]

    def forget(self, place, name):
        self._holders[place].pop(name, None)

    def _take_changes(self, places):
        variables = {**_variables, b"PYTEST_CURRENT_TEST": None}
        folder = os.readlink("/proc/self/cwd")
        path = {entry for entry in sys.path if type(entry) is str} - self.own_folders
        process = (variables, folder, path, self._stand_ins.find())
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
        if self._stand_ins.has_new_modules():
            self._take_changes(set())

    def end(self, path):
        """After its import, or its tests. Whoever can see what it left then depends on it."""
        inputs = self._graph.reach(path)[0] | self._graph.reach(SHARED)[0]
        places = {key for kind, key in inputs if kind == "file"}
        for place in self._take_changes(places | {SHARED}):
            self.by_file[path].add(place)
            self._graph.add(place, {("file", path)})
