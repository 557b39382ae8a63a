"""Keeps Python's bytecode out of the user's tree, and never lets it hide an edit.

Python takes a cached module if its source has the same size and the same time in whole seconds.
The cache holds no symbolic link, since one that dangles fails `node --test` in the same workspace.
"""

import os
import sys
from contextlib import suppress
from io import FileIO
from os import link, makedirs, stat, unlink
from os.path import dirname, join, lexists, split
from time import time_ns

from .origins import USER, origin_of

# A second write within one tick of the file system's clock leaves the same times.
TICK_NS = 50_000_000


class Bytecode:
    def __init__(self, cache):
        self._prefix = sys.pycache_prefix
        self._tag = f".{sys.implementation.cache_tag}"
        self._of_children = os.environ["PYTHONPYCACHEPREFIX"] = join(cache, "children")
        self._children_are_clean = False

    def about_to_load(self, path):
        """If this is a module's cache, makes it safe to read, and returns the module's source."""
        if not (path.startswith(self._prefix) and path.endswith(".pyc")):
            return None
        folder, name = split(path[len(self._prefix) :])
        source = join(folder, name.rpartition(self._tag)[0] + ".py")
        with suppress(OSError):
            if origin_of(source) is USER:
                self._drop_if_outdated(path, source)
            elif not lexists(path):
                # What came with an install serves. Python replaces one that it finds of no use.
                makedirs(dirname(path), exist_ok=True)
                link(join(folder, "__pycache__", name), path)
        return source

    @staticmethod
    def _drop_if_outdated(path, source):
        stamp_path = path + ".stamp"
        stamp = None
        with suppress(OSError):
            status = stat(source)
            if time_ns() - status.st_ctime_ns > TICK_NS:
                stamp = f"{status.st_ino}-{status.st_size}-{status.st_ctime_ns}".encode()
            with FileIO(stamp_path) as kept:
                if kept.read() == stamp:
                    return
        for outdated in (stamp_path, path):
            with suppress(FileNotFoundError):
                unlink(outdated)
        if stamp is not None:
            makedirs(dirname(path), exist_ok=True)
            with FileIO(stamp_path, "w") as kept:
                kept.write(stamp)

    def about_to_spawn(self):
        """A child cannot check as we do, so it starts with none of the user's modules cached."""
        if self._children_are_clean:
            return
        self._children_are_clean = True
        for folder, folders, names in os.walk(self._of_children):
            if origin_of(folder[len(self._of_children) :] or "/") is not USER:
                folders.clear()
                continue
            for name in names:
                with suppress(OSError):
                    unlink(join(folder, name))
