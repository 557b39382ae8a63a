"""Tells whose code a file is, and on whose behalf the running code acts."""

import os
from collections import namedtuple
from os.path import abspath, dirname
from sys import _getframe

OURS, STANDARD, PYTEST, PACKAGE, USER = "ours", "standard", "pytest", "package", "user"

_HOME = dirname(abspath(__file__)) + "/"
_STANDARD_LIBRARY = dirname(os.__file__)
_STANDARD_FOLDERS = (_STANDARD_LIBRARY + "/", "".join(_STANDARD_LIBRARY.rsplit(".", 1)) + ".zip/")
_PYTEST_PACKAGES = {"_pytest", "pytest", "pluggy", "py", "iniconfig"}
_origins = {}

# `origin` is that of the innermost code that is neither Python's nor ours. `modules` are the user's
# files on the stack, up to the one that is being imported.
Caller = namedtuple("Caller", "origin modules in_pytest in_package_import")


def _find_origin(path):
    if path.startswith("<"):
        return STANDARD
    if path.startswith(_HOME):
        return OURS
    parts = path.split("/")
    for index, part in enumerate(parts):
        if part in ("site-packages", "dist-packages"):
            return (
                PYTEST if _PYTEST_PACKAGES.intersection(parts[index + 1 : index + 2]) else PACKAGE
            )
    return STANDARD if (path + "/").startswith(_STANDARD_FOLDERS) else USER


def origin_of(path):
    try:
        return _origins[path]
    except KeyError:
        return _origins.setdefault(path, _find_origin(path))


def direct_caller():
    """The file of the innermost code that is not ours."""
    frame = _getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_HOME):
        frame = frame.f_back
    return frame.f_code.co_filename if frame is not None else ""


def requester():
    """The `origin` of a Caller, at less cost."""
    frame = _getframe(1)
    while frame is not None:
        origin = origin_of(frame.f_code.co_filename)
        if origin is not OURS and origin is not STANDARD:
            return origin
        frame = frame.f_back
    return STANDARD


def is_conftest_of_pytest(source):
    """One that pytest loads counts for the files below it, whichever of them made pytest do so."""
    return source.endswith("/conftest.py") and requester() is PYTEST


def caller():
    first, modules, in_pytest, in_package_import = None, set(), False, False
    frame = _getframe(1)
    while frame is not None:
        code = frame.f_code
        origin = origin_of(code.co_filename)
        if first is None and origin is not OURS and origin is not STANDARD:
            first = origin
        in_pytest |= origin is PYTEST
        if origin is USER:
            modules.add(abspath(code.co_filename))
        if code.co_name == "<module>":
            in_package_import |= origin is PACKAGE and not modules
            # Whoever imports that module depends on it anyway. Other code may have been exec'd.
            if origin is USER and frame.f_globals.get("__file__") == code.co_filename:
                break
        frame = frame.f_back
    return Caller(first or STANDARD, modules, in_pytest, in_package_import)
