"""Puts the hooks in place: Python's audit events, and wrappers for what raises none."""

import os
import sys
from _thread import get_ident
from contextlib import suppress
from os import O_ACCMODE, O_RDONLY, fsdecode
from os.path import basename
from weakref import WeakSet

from .files import Files, absolute
from .graph import SHARED, Graph
from .imports import Imports
from .leftovers import Leftovers
from .origins import PYTEST, USER, is_conftest_of_pytest, origin_of, requester

_LOOPBACK = {"localhost", "127.0.0.1", "::1", "0.0.0.0", "::", "", None}
_busy_threads = set()


def guarded(function):
    """What a hook does itself is not traced."""

    def call(*args):
        thread = get_ident()
        if thread in _busy_threads:
            return None
        _busy_threads.add(thread)
        try:
            return function(*args)
        finally:
            _busy_threads.discard(thread)

    return call


def listen_to(handlers):
    handlers = {event: guarded(handler) for event, handler in handlers.items()}

    def hook(event, args):
        if event in handlers:
            handlers[event](*args)

    sys.addaudithook(hook)


def guard_bytecode(bytecode):
    """For a session that is not traced."""
    listen_to({"open": lambda path, *_: bytecode.about_to_load(absolute(path) or "")})


class Tracer:
    def __init__(self, cache, bytecode, on_write):
        self.graph = Graph()
        self.leftovers = Leftovers(self.graph)
        self.files = Files(self.graph, cache, on_write)
        self._bytecode = bytecode
        self.conftests = set()  # As inputs.
        self._bound = WeakSet()
        self.is_installed = False

    def install(self):
        self.is_installed = True
        files = self.files
        listen_to(
            {
                "open": self._open,
                "import": lambda _, library, *rest: self._load(absolute(library)),
                "os.listdir": self._list,
                "os.scandir": self._list,
                "os.mkdir": lambda path, _, fd=None: files.made_folder(absolute(path, fd)),
                "os.remove": lambda path, fd=None: files.write(absolute(path, fd)),
                "os.rmdir": lambda path, fd=None: files.write(absolute(path, fd)),
                "os.chmod": lambda path, _, fd=None: files.write(absolute(path, fd)),
                "os.utime": lambda path, *_: files.write(absolute(path)),
                "os.truncate": lambda path, _: files.write(absolute(path)),
                "os.rename": lambda a, b, *fds: files.renamed(*map(absolute, (a, b), fds)),
                "os.link": lambda a, b, *_: files.linked(absolute(a), absolute(b)),
                "os.symlink": lambda a, b, fd=None: files.linked(a, absolute(b, fd)),
                "ctypes.dlopen": self._open_library,
                "sqlite3.connect": self._open_database,
                "subprocess.Popen": lambda program, *_: self._spawn(program),
                "os.posix_spawn": lambda program, *_: self._spawn(program),
                "os.exec": lambda program, *_: self._spawn(program),
                "os.system": lambda _: self._spawn("a shell"),
                "os.fork": lambda: self._spawn("a fork"),
                "os.forkpty": lambda: self._spawn("a fork"),
                "socket.bind": self._bind,
                "socket.connect": self._connect,
                "socket.sendto": self._connect,
                "socket.getaddrinfo": self._look_up,
                "socket.gethostbyname": self._look_up,
            }
        )
        files.trace_lookups(guarded)
        Imports(self.graph, guarded(self._spawn), guarded(self.leftovers.watch_module)).install()
        self._trace_environment()

    def _open(self, path, _, flags):
        path = absolute(path)
        if path is None:
            return
        source = self._bytecode.about_to_load(path) if flags & O_ACCMODE == O_RDONLY else None
        if source is not None:
            self._load(source)
        else:
            self.files.opened(path, flags)

    def _load(self, source):
        if not self.files.is_input(source):
            return
        if origin_of(source) is not USER:
            self.graph.add(SHARED, {("file", source)})
        elif is_conftest_of_pytest(source):
            self.conftests.add(("file", source))
        else:
            self.graph.add_for_caller({("file", source)})

    def _list(self, path):
        self.files.read("folder", absolute("." if path is None else path))

    def _open_library(self, name):
        if isinstance(name, str) and "/" in name:
            self.files.read("file", absolute(name))

    def _open_database(self, name):
        path = absolute(name)
        in_memory = path is not None and (
            fsdecode(name) in ("", ":memory:") or "mode=memory" in path
        )
        if not in_memory and self.files.is_input(path):
            self.graph.add_effect("opaque", f"SQLite on {basename(path)}")

    def _spawn(self, program):
        self._bytecode.about_to_spawn()
        # Only the program's name is kept, since its arguments may hold secrets.
        self.graph.add_effect("opaque", basename(absolute(program) or "a child process"))

    def _bind(self, socket, address):
        with suppress(TypeError):
            self._bound.add(socket)
        self.graph.add_effect("listen", str(address))

    def _is_own_address(self, address):
        for socket in list(self._bound):
            with suppress(OSError):
                own = socket.getsockname()
                is_local = isinstance(address, tuple) and address[0] in _LOOPBACK
                if own == address or (is_local and own[1:2] == address[1:2]):
                    return True
        return False

    def _connect(self, _, address):
        if not self._is_own_address(address):
            self.graph.add_effect("connect", str(address))

    def _look_up(self, host, *_):
        if host not in _LOOPBACK:
            self.graph.add_effect("connect", str(host))

    def _trace_environment(self):
        @guarded
        def note(name):
            if isinstance(name, (str, bytes)) and requester() is not PYTEST:
                self.graph.add_for_caller({("env", fsdecode(name))})

        environment = type(os.environ)
        get, names = environment.__getitem__, environment.__iter__

        def __getitem__(self, name):
            note(name)
            return get(self, name)

        def __iter__(self):
            note("*")
            return names(self)

        environment.__getitem__, environment.__iter__ = __getitem__, __iter__
