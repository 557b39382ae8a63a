"""Started by the adapter as `python __main__.py CACHE MODE module|program`."""

import atexit
import os
import sys

if __name__ == "__main__":
    cache, mode, style = sys.argv[1:]
    home = os.path.dirname(os.path.abspath(__file__))
    # Before any import, so that no bytecode is written beside a source.
    sys.pycache_prefix = os.path.join(cache, "bytecode")
    sys.dont_write_bytecode = False
    sys.path[:] = [os.path.dirname(home)] + [entry for entry in sys.path if entry != home]
    from livetest_pytest import session

    del sys.path[0]
    if style == "module" and not getattr(sys.flags, "safe_path", sys.flags.isolated):
        sys.path.insert(0, os.getcwd())
    session.main(cache, mode)
    # Python's own way out takes long, and waits for each thread that a test has left.
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    os._exit(0)
