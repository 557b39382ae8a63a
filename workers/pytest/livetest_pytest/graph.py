"""What each test file of a session depends on.

Modules are loaded once and may keep what they read. So a read counts for every module of the user's
that was on the stack, and a test file depends on all that its modules have read so far. We cannot
tell who uses an installed package, so what one reads is shared: it counts for every later file.
"""

from collections import defaultdict

from .origins import PACKAGE, USER, caller, origin_of, requester

SHARED = ""


class _Node:
    def __init__(self):
        self.inputs = set()  # (kind, key)
        self.links = set()  # The user's files among them, which may be nodes.
        self.effects = {}


class Graph:
    def __init__(self):
        self.current = None  # The test file that is being collected or run.
        self.on_new_file = None  # Called when that one reads another of the user's files.
        self._nodes = defaultdict(_Node)

    def add(self, owner, inputs):
        node = self._nodes[owner]
        if node.inputs.issuperset(inputs):
            return
        node.inputs.update(inputs)
        links = {key for kind, key in inputs if kind == "file" and origin_of(key) is USER}
        node.links |= links
        if links and owner == self.current and self.on_new_file is not None:
            self.on_new_file()

    def add_for_caller(self, inputs):
        owners = set()
        if requester() is not PACKAGE:
            owners = caller().modules | ({self.current} if self.current else set())
        for owner in owners or [SHARED]:
            self.add(owner, inputs)

    def add_effect(self, effect, detail):
        found = caller()
        # Such as asking `ldconfig` for a library.
        if found.in_package_import:
            return
        owners = found.modules | ({self.current} if self.current else set())
        # A plugin's fixture may serve any later file.
        if not owners or (found.origin is PACKAGE and found.in_pytest and not found.modules):
            owners.add(SHARED)
        for owner in owners:
            self._nodes[owner].effects.setdefault(effect, detail)

    def has_read(self, kind, key):
        return any((kind, key) in node.inputs for node in list(self._nodes.values()))

    def share_all(self):
        """For a failure that belongs to no one file."""
        self._nodes[SHARED].links.update(self._nodes)

    def reach(self, start):
        """The inputs and the effects of a test file, or of SHARED."""
        inputs, effects, found = set(), {}, {start}
        due = [start]
        while due:
            node = self._nodes.get(due.pop())
            if node is not None:
                inputs |= node.inputs
                effects.update(node.effects)
                due.extend(node.links - found)
                found.update(due)
        return inputs, effects
