"""Tells the adapter what test files depend on, each thing once."""

import sys
from collections import defaultdict
from os.path import abspath, dirname, join, realpath

from .graph import SHARED
from .origins import PACKAGE, origin_of
from .tracer import guarded

CONFIGS = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
]


def upwards(folder):
    while True:
        yield folder
        if folder == dirname(folder):
            return
        folder = dirname(folder)


@guarded
def setup_inputs(folder):
    """What decides pytest's config and plugins, which it reads without our seeing it."""
    inputs = {("env", "PYTEST_*"), ("env", "PYTHON*"), ("file", realpath(sys.executable))}
    inputs.update(("file", join(above, name)) for above in upwards(folder) for name in CONFIGS)
    inputs.update(("folder", abspath(entry)) for entry in sys.path if origin_of(entry) is PACKAGE)
    return inputs


class Dependence:
    def __init__(self, tracer, send):
        self._graph = tracer.graph
        self._files = tracer.files
        self._leftovers = tracer.leftovers
        self._send = send
        self._sent = defaultdict(set)
        self.tell = guarded(self._tell)

    def share(self, inputs):
        self._graph.add(SHARED, inputs)

    def share_all(self):
        self._graph.share_all()

    def add_test_file(self, path):
        inputs = {("file", path)}
        for folder in upwards(dirname(path)):
            inputs.update(("file", join(folder, name)) for name in ("conftest.py", "__init__.py"))
            if folder + "/" == self._files.root:
                break
        self._graph.add(path, inputs)

    def enter(self, path, is_running=False):
        """What a running test reads is told at once, so that a save can cancel one that hangs."""
        self._graph.current = path
        self._graph.on_new_file = (lambda: self._tell(path)) if is_running else None

    def _take_new(self, owner, inputs):
        new = inputs - self._sent[SHARED] - self._sent[owner]
        self._sent[owner] |= new
        return [{"kind": kind, "key": key} for kind, key in new]

    def _tell(self, path, is_last=False):
        shared, shared_effects = self._graph.reach(SHARED)
        new = self._take_new(SHARED, shared)
        if new:
            self._send(type="shared", inputs=new)
        inputs, effects = self._graph.reach(path)
        spoiled = self._files.spoiled(inputs | shared) if is_last else []
        self._send(
            type="saw",
            file=path,
            inputs=self._take_new(path, inputs),
            spoiled=[{"kind": kind, "key": key} for kind, key in spoiled],
            leaves=sorted(self._leftovers.by_file[path]) if is_last else [],
            effects={**shared_effects, **effects},
        )
