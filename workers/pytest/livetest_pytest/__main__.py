"""Started by the adapter as `python __main__.py CACHE MODE module|program`."""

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
    sys.exit(session.main(cache, mode))
