"""A hash of the state that some objects hold, which runs none of their code."""

import sys
from contextlib import suppress
from gc import get_referents
from types import (
    CodeType,
    FrameType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)

from .origins import PYTEST, STANDARD, USER, origin_of

# Past this many objects, the rest is not looked at.
_MOST_OBJECTS = 20000
_SLOTS = (GetSetDescriptorType, MemberDescriptorType)
# Python fills in these itself, at their first use.
_BOOKKEEPING = {
    "__annotations__",
    "__annotations_cache__",
    "__builtins__",
    "__slotnames__",
    "__warningregistry__",
    "_abc_impl",
}
# Their objects hold caches and handles, but no data of the tests'.
_IDLE_MODULES = {
    *"_frozen_importlib _frozen_importlib_external _io _thread _weakrefset abc ast".split(),
    *"dataclasses enum inspect logging os pathlib re threading typing weakref".split(),
}
# What a type of native code tells of its state, which the garbage collector does not see.
_NATIVE_STATE = {
    "builtins.bytearray": bytes,
    "itertools.count": repr,
    "_io.BytesIO": lambda stream: stream.getvalue(),
    "_io.StringIO": lambda stream: stream.getvalue(),
    "random.Random": lambda generator: generator.getstate(),
    "sqlite3.Connection": lambda connection: connection.total_changes,
}
_members_of_class = type.__dict__["__dict__"].__get__
_bases_of_class = type.__dict__["__mro__"].__get__
_name_of_class = type.__dict__["__name__"].__get__
_module_of_class = type.__dict__["__module__"].__get__
# Any other way to ask would load a lazy module.
members_of_module = ModuleType.__dict__["__dict__"].__get__
_origins = {}
_readers = {}


def _module_name(cls):
    with suppress(AttributeError):
        name = _module_of_class(cls)
        if type(name) is str:
            return name
    return ""


def origin_of_class(cls):
    if id(cls) not in _origins:
        module = sys.modules.get(_module_name(cls))
        source = members_of_module(module).get("__file__") if type(module) is ModuleType else None
        # The class is kept, so that no other gets its id.
        _origins[id(cls)] = (origin_of(source) if type(source) is str else STANDARD, cls)
    return _origins[id(cls)][0]


def _is_bookkeeping(key):
    return type(key) is str and (key in _BOOKKEEPING or key.startswith("__pytest"))


def _entries(members):
    return [
        part
        for key, value in list(members)
        if type(value) is not ModuleType and not _is_bookkeeping(key)
        for part in (key, value)
    ]


def _parts_of_function(function):
    attributes = [function.__dict__] if function.__dict__ else []
    if origin_of(function.__code__.co_filename) is not USER:
        return attributes
    return [*attributes, function.__defaults__, function.__kwdefaults__, function.__closure__]


def _parts_of_class(cls):
    return _entries(_members_of_class(cls).items()) if origin_of_class(cls) is USER else []


def _reader_for(cls):
    """The function that gives the parts of an object of this class."""
    module = _module_name(cls)
    native = _NATIVE_STATE.get(f"{module}.{_name_of_class(cls)}")
    if native is not None:
        return lambda value: [hash(native(value))]
    if issubclass(cls, type):
        return _parts_of_class
    if cls is FunctionType:
        return _parts_of_function
    if cls is dict:
        return lambda value: _entries(value.items())
    if (
        issubclass(cls, (ModuleType, CodeType, FrameType))
        or origin_of_class(cls) is PYTEST
        or (origin_of_class(cls) is STANDARD and module.partition(".")[0] in _IDLE_MODULES)
    ):
        return lambda value: []
    found = [_members_of_class(base).get("__dict__") for base in _bases_of_class(cls)]
    slot = next((each for each in found if type(each) in _SLOTS), None)

    def read(value):
        if slot is not None:
            slot.__get__(value)  # Python makes it at its first use, which would be a change.
        return get_referents(value) + (list(dict.keys(value)) if issubclass(cls, dict) else [])

    return read


def _is_at_home_elsewhere(value, root):
    """A function or a class of another module, whose own fingerprint has its state."""
    if type(value) is FunctionType:
        home, name = value.__module__, value.__name__
    else:
        home, name = _module_name(value), _name_of_class(value)
    module = sys.modules.get(home) if type(home) is str else None
    members = members_of_module(module) if type(module) is ModuleType else root
    return members is not root and members.get(name) is value


def fingerprint(root):
    parts, numbers, due = [], {}, [root]
    while due and len(numbers) < _MOST_OBJECTS:
        value = due.pop()
        cls = type(value)
        if cls is str or value is None or cls is bool or cls is bytes:
            parts.append(value)
            continue
        if cls is int or cls is float:
            parts.append(value if cls is int and value != -1 else repr(value))  # -1 hashes as -2.
            continue
        # Each `id` raises an audit event.
        address, kind = id(value), id(cls)
        is_definition = cls is FunctionType or issubclass(cls, type)
        if address in numbers:
            parts.append(numbers[address][0])
        elif is_definition and _is_at_home_elsewhere(value, root):
            parts.append(address)
        else:
            numbers[address] = (len(numbers), value)
            if kind not in _readers:
                _readers[kind] = (_reader_for(cls), cls)
            try:
                inner = _readers[kind][0](value)
            except Exception:  # Such as a closed connection.
                inner = []
            due += inner
            parts += (len(inner), address if is_definition else kind)
    return hash(tuple(parts))
