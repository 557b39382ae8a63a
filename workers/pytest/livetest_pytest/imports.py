"""Traces imports, also of modules that are loaded already, and the files that could win them."""

import builtins
import importlib
import sys
from importlib.util import resolve_name
from os.path import abspath, join
from types import ModuleType

from .fingerprint import members_of_module
from .graph import SHARED
from .origins import USER, is_conftest_of_pytest, origin_of

# multiprocessing imports one of these for each process, which it starts unseen.
_PROCESS_STARTERS = {"multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver"}


def _as_part_of_importlib(function):
    """Warnings name the first frame outside importlib, and filters go by that frame's module."""
    function.__code__ = function.__code__.replace(co_filename="<importlib._bootstrap, traced>")
    return function


class Imports:
    def __init__(self, graph, on_spawn, on_loaded):
        self._graph = graph
        self._on_spawn = on_spawn
        self._on_loaded = on_loaded
        self._inputs = {}  # By the name of a module: where it was looked for.
        self._installed = set()  # The names of loaded modules that are not the user's.

    def install(self):
        plain_import, plain_import_module = builtins.__import__, importlib.import_module

        @_as_part_of_importlib
        def __import__(name, globals=None, locals=None, fromlist=(), level=0):
            __tracebackhide__ = True
            try:
                return plain_import(name, globals, locals, fromlist, level)
            finally:
                self._note(
                    name, level, globals.get("__package__") if level and globals else "", fromlist
                )

        @_as_part_of_importlib
        def import_module(name, package=None):
            __tracebackhide__ = True
            try:
                return plain_import_module(name, package)
            finally:
                self._note(name, 0, package, ())

        builtins.__import__, importlib.import_module = __import__, import_module
        sys.meta_path.insert(0, self)

    def find_spec(self, name, path=None, target=None):
        """Finds nothing. It notes the places that the real finders are about to try."""
        self._installed.discard(name)
        last = name.rpartition(".")[2]
        folders = [abspath(entry) for entry in path or sys.path if isinstance(entry, str)]
        places = [join(folder, last) for folder in folders if origin_of(folder) is USER]
        self._inputs[name] = {("stem", place) for place in places}
        self._inputs[name].update(("kind", join(place, "__init__.py")) for place in places)
        if places:
            self._graph.add_for_caller(self._inputs[name])

    def _add_inputs(self, name, inputs):
        module = sys.modules.get(name)
        members = members_of_module(module) if issubclass(type(module), ModuleType) else {}
        source = members.get("__file__")
        if isinstance(source, str) and origin_of(source) is USER:
            self._on_loaded(source, members)
            if not is_conftest_of_pytest(source):
                inputs.add(("file", abspath(source)))
        elif members and (source or "__path__" not in members):
            # It is imported far too often to ask each time by whom.
            self._installed.add(name)
            self._graph.add(SHARED, self._inputs.pop(name, ()))
        inputs.update(self._inputs.get(name, ()))
        return members

    def _note(self, name, level, package, fromlist):
        if not isinstance(name, str) or (not level and name in self._installed):
            return
        if level or name.startswith("."):
            try:
                name = resolve_name("." * level + name, package)
            except (ImportError, ValueError, AttributeError):
                return
        if name in _PROCESS_STARTERS:
            self._on_spawn("multiprocessing")
        inputs = set()
        members = self._add_inputs(name, inputs)
        for member in fromlist or ():
            for part in members.get("__all__", ()) if member == "*" else [member]:
                self._add_inputs(f"{name}.{part}", inputs)
        while "." in name:
            name = name.rpartition(".")[0]
            self._add_inputs(name, inputs)
        if inputs:
            self._graph.add_for_caller(inputs)
