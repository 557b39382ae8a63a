"""Traces what the session reads of the disk, and what it writes."""

import os
from contextlib import suppress
from io import open as open_file
from os import O_ACCMODE, O_EXCL, O_RDONLY, O_TRUNC, O_WRONLY, fsdecode, readlink
from os.path import abspath, basename, dirname, exists, isfile, join, lexists

from .origins import OURS, PYTEST, STANDARD, direct_caller, origin_of, requester

_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/")


def absolute(path, dir_fd=None):
    """None for a descriptor, and for what the call itself will refuse."""
    try:
        path = fsdecode(path)
        if dir_fd is not None and dir_fd >= 0:
            path = join(readlink(f"/proc/self/fd/{dir_fd}"), path)
        return None if "\0" in path else abspath(path)
    except (TypeError, ValueError, OSError):
        return None


def _state(kind, path):
    with suppress(OSError):
        if kind == "file" and isfile(path):
            with open_file(path, "rb") as file:
                return hash(file.read())
    return exists(path)


class Files:
    def __init__(self, graph, cache, on_write):
        self._graph = graph
        self._on_write = on_write
        self.root = cache.rpartition("/.livetest/")[0] + "/"
        self._ignored = (*_SYSTEM_FOLDERS, self.root + ".livetest/", cache + "/")
        self._made = {}  # By path: the test file that made it, or None where that does not matter.
        self._before_writes = {}  # By input: its state when it was read.

    def _is_own(self, path):
        while self._made and path != "/" * len(path):
            if self._made.get(path, False) in (None, self._graph.current):
                return True
            path = dirname(path)
        return False

    def is_input(self, path):
        return (
            path is not None
            and not (path + "/").startswith(self._ignored)
            and origin_of(path) not in (STANDARD, OURS)
            and not self._is_own(path)
        )

    def read(self, kind, path):
        if path is None or requester() is PYTEST or not self.is_input(path):
            return
        # The one only quotes modules that are loaded. For the other, Imports knows better.
        reader = direct_caller()
        if basename(reader) == "linecache.py" or (kind == "folder" and "importlib._" in reader):
            return
        self._graph.add_for_caller({(kind, path)})

    def write(self, path, makes=False):
        if not self.is_input(path):
            return
        in_workspace = path.startswith(self.root)
        for kind in ("file", "kind") if in_workspace else ():
            if (kind, path) not in self._before_writes and self._graph.has_read(kind, path):
                self._before_writes[kind, path] = _state(kind, path)
        if makes:
            self._made[path] = self._graph.current if in_workspace else None
        if in_workspace or requester() is not PYTEST:
            self._graph.add_effect("write", path)
            self._on_write(path)

    def spoiled(self, inputs):
        """Those of the inputs that the session has changed since it read them."""
        return [
            key for key, was in self._before_writes.items() if key in inputs and was != _state(*key)
        ]

    def opened(self, path, flags):
        fresh = bool(flags & (O_TRUNC | O_EXCL))
        if flags & O_ACCMODE != O_WRONLY and not fresh:
            self.read("file", path)
        if flags & O_ACCMODE != O_RDONLY:
            self.write(path, makes=fresh and not os.path.isdir(path or ""))

    def renamed(self, source, target):
        self.read("file", source)
        self.write(source)
        self.write(target, makes=True)

    def made_folder(self, path):
        if path is not None and not lexists(path):
            self.write(path, makes=True)

    def linked(self, source, target):
        """What is read through a link is still the other file's."""
        self.write(target)
        if target is not None and self._is_own(target):
            with suppress(TypeError):
                source = abspath(join(dirname(target), fsdecode(source)))
                self.read("file", source)
                if self.is_input(source) and os.path.isdir(source):
                    self._graph.add_effect("opaque", "a link to a folder")

    def trace_lookups(self, guarded):
        """These calls raise no audit event."""
        note = guarded(lambda path, dir_fd: self.read("kind", absolute(path, dir_fd)))
        for name in ("stat", "lstat", "access", "readlink"):
            self._trace_lookup(name, note)

    @staticmethod
    def _trace_lookup(name, note):
        plain = getattr(os, name)

        # As a built-in function, it must not become a method in a class that keeps it.
        class Traced:
            __name__ = __qualname__ = name

            def __call__(self, path, *args, **options):
                note(path, options.get("dir_fd"))
                return plain(path, *args, **options)

        traced = Traced()
        setattr(os, name, traced)
        for able in (
            os.supports_fd,
            os.supports_dir_fd,
            os.supports_follow_symlinks,
            os.supports_effective_ids,
        ):
            if plain in able:
                able.add(traced)
