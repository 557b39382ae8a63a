"""One session: `list` finds the test files, `run` runs some, and `plain` does so untraced."""

import os
import sys
from json import dumps, loads
from os import getpid, write
from os.path import dirname, join
from time import time_ns

from .bytecode import TICK_NS, Bytecode
from .dependence import Dependence
from .failures import describe
from .graph import SHARED
from .tracer import Tracer, guard_bytecode, guarded

_CHANNEL = 3
_INTERNAL_ERROR, _NO_TESTS = 3, 5  # pytest's exit codes.


class Channel:
    """A line of JSON for each message, to and from the adapter."""

    def __init__(self):
        # Out of the way of tests that count on the next free descriptor, and of their children.
        self._fd = os.dup(_CHANNEL)
        os.close(_CHANNEL)
        self._lines = open(self._fd, "rb", closefd=False)
        self._pid = getpid()

    def send(self, **message):
        rest = (dumps(message) + "\n").encode() if getpid() == self._pid else b""
        while rest:
            rest = rest[write(self._fd, rest) :]

    def receive(self):
        line = self._lines.readline()
        if not line:
            os._exit(0)
        return loads(line)


@guarded
def _is_outdated(tracer, started_ns):
    """This process may have been started long before the request came."""
    for kind, key in tracer.graph.reach(SHARED)[0]:
        path = {"file": key, "stem": key + ".py"}.get(kind)
        if path is not None and os.path.exists(path):
            if os.stat(path).st_ctime_ns > started_ns - TICK_NS:
                return True
        elif kind == "file":
            return True
    return False


def _run_pytest(pytest, request, plugins):
    sys.argv[:] = [join(dirname(pytest.__file__), "__main__.py"), *request["args"]]
    ours = ["-o", f"cache_dir={request['scratch']}/cache"]
    try:
        return int(pytest.main(ours + request["args"], plugins))
    except Exception as error:  # As from a plugin that loads the user's settings.
        print(describe(error), file=sys.stderr, flush=True)
        return _INTERNAL_ERROR


def _list(pytest, channel, request, tracer):
    from .plugins import Lister, Options

    inputs, lister = set(), Lister()
    code = _run_pytest(pytest, request, [Options(request, inputs.update), lister])
    is_complete = lister.is_complete and code in (0, _NO_TESTS)
    inputs |= tracer.conftests
    if not is_complete:
        tracer.graph.share_all()
        inputs |= tracer.graph.reach(SHARED)[0]
    inputs = [{"kind": kind, "key": key} for kind, key in inputs]
    channel.send(type="listed", files=list(lister.files), inputs=inputs, isComplete=is_complete)


def _run(pytest, channel, request, tracer):
    from .plugins import LeftoverWatch, Options, Reporter, Selector

    dependence = Dependence(tracer, channel.send)
    for path in request["files"]:
        dependence.add_test_file(path)
    options, reporter = Options(request, dependence.share), Reporter(channel, request, dependence)
    watches = [LeftoverWatch(tracer.leftovers, request["files"])] if tracer.is_installed else []
    code = _run_pytest(pytest, request, [options, Selector(request["files"]), *watches, reporter])
    if reporter.is_cut_short() or (code not in (0, _NO_TESTS) and not reporter.has_failures):
        dependence.share(tracer.conftests)
        dependence.share_all()
        channel.send(
            type="aborted",
            code=code,
            isGeneral=not reporter.has_started or not reporter.is_cut_short(),
        )
    for path in list(reporter.errors):
        reporter.finish(path)


def main(cache, mode):
    started_ns = time_ns()
    channel, bytecode = Channel(), Bytecode(cache)
    tracer = Tracer(cache, bytecode, lambda path: channel.send(type="write", path=path))
    if mode == "plain":
        guard_bytecode(bytecode)
    else:
        tracer.install()
    import pytest

    request = channel.receive()
    if request["waited"] and _is_outdated(tracer, started_ns):
        channel.send(type="outdated")
    else:
        (_list if mode == "list" else _run)(pytest, channel, request, tracer)
