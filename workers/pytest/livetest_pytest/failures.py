"""pytest's reports of failures, as the adapter takes them."""

from os.path import abspath

from .origins import USER, origin_of


def frames_of(error):
    """The user's frames, innermost first. pytest wraps the error of an import in one of its own."""
    frames = []
    seen = set()
    while error is not None and id(error) not in seen and not frames:
        seen.add(id(error))
        entry = error.__traceback__
        while entry is not None:
            code = entry.tb_frame.f_code
            frames.insert(0, (code.co_filename, entry.tb_lineno, code.co_name))
            entry = entry.tb_next
        if isinstance(error, SyntaxError) and error.filename:
            frames.insert(0, (error.filename, error.lineno, "<module>"))
        frames = [frame for frame in frames if frame[1] and origin_of(frame[0]) is USER]
        error = error.__cause__ or error.__context__
    return [
        {"path": abspath(path), "line": line, "column": 1, "name": name}
        for path, line, name in frames
    ]


def describe(error):
    places = [f"  in {frame['path']}:{frame['line']}" for frame in frames_of(error)]
    return "\n".join([f"{type(error).__name__}: {error}", *places])


def failure_of(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    message = crash.message if crash is not None else report.longreprtext
    stage = f"In its {report.when}: " if report.when in ("setup", "teardown") else ""
    return {"message": stage + (message or "It failed."), "frames": []}
