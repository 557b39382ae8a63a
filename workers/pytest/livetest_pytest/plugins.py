"""The plugins: one that adjusts pytest's options, one that lists files, and those of a run."""

import os
from collections import defaultdict

import pytest
from _pytest.reports import CollectReport

from .dependence import setup_inputs, upwards
from .failures import failure_of, frames_of
from .graph import SHARED
from .origins import USER, origin_of
from .tracer import guarded

# By the option of some plugin: the argument that keeps it from writing into the tree, from stopping
# early, or from running tests in processes that we do not see.
_OVERRIDES = {
    "maxfail": "--maxfail=0",
    "continue_on_collection_errors": "--continue-on-collection-errors",
    "xmlpath": "--junitxml=",
    "numprocesses": "--numprocesses=0",
}


def _test_file_of(node):
    """In pytest 7 a package is a file too."""
    for above in reversed(node.listchain()):
        if isinstance(above, pytest.File) and not isinstance(above, pytest.Package):
            return above
    return None


def _import_root(path):
    """The folder that pytest puts on `sys.path` for a test file."""
    folders = upwards(os.path.dirname(path))
    return next((each for each in folders if not os.path.isfile(each + "/__init__.py")), "/")


def _nothing_in(collector):
    return CollectReport(collector.nodeid, "passed", None, [])


class Options:
    def __init__(self, request, take_inputs):
        self._request = request
        self._take_inputs = take_inputs
        take_inputs(setup_inputs(os.getcwd()))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config, parser, args):
        known = early_config.known_args_namespace
        added = [argument for name, argument in _OVERRIDES.items() if hasattr(known, name)]
        # pytest-cov starts in this very hook.
        if self._request.get("withCoverage"):
            known.cov_report = {}
            os.makedirs(self._request["scratch"], exist_ok=True)
            os.environ["COVERAGE_FILE"] = os.path.join(self._request["scratch"], "coverage")
        elif hasattr(known, "no_cov"):
            known.no_cov = True
            added.append("--no-cov")
        if getattr(known, "capture", None) == "no":
            known.capture = "fd"
            added.append("--capture=fd")
        end = args.index("--") if "--" in args else len(args)
        args[end:end] = added
        if not early_config.pluginmanager.has_plugin("cacheprovider"):
            parser.addini("cache_dir", "unused")
        self._take_inputs(setup_inputs(str(early_config.rootpath)))
        if early_config.inipath is not None:
            self._take_inputs({("file", str(early_config.inipath))})
        yield

    def pytest_configure(self, config):
        config.option.usepdb = config.option.trace = False


class Lister:
    """Lets pytest find its files, and imports none of them."""

    def __init__(self):
        self.files = {}  # In their order.
        self.is_complete = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        if _test_file_of(collector) is not collector:
            return None
        self.files[str(collector.path)] = True
        return _nothing_in(collector)

    def pytest_collectreport(self, report):
        self.is_complete &= not report.failed


class Selector:
    """pytest starts as it would for all files, and then finds nothing in those that are not due."""

    def __init__(self, files):
        self._files = set(files)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector):
        if _test_file_of(collector) is collector and str(collector.path) not in self._files:
            return _nothing_in(collector)
        return None


class LeftoverWatch:
    """Says when to look for what a file has left, and which fixtures outlive a file."""

    def __init__(self, leftovers, files):
        self._leftovers = leftovers
        self._files = set(files)
        self._end = guarded(leftovers.end)
        leftovers.own_folders.update(map(guarded(_import_root), files))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector):
        path = str(collector.path) if _test_file_of(collector) is collector else None
        if path in self._files:
            guarded(self._leftovers.begin)()
        yield
        if path in self._files:
            self._end(path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        outcome = yield
        if fixturedef.scope not in ("session", "package") or outcome.excinfo is not None:
            return
        source = getattr(getattr(fixturedef.func, "__code__", None), "co_filename", "<>")
        place = os.path.abspath(source) if origin_of(source) is USER else SHARED
        guarded(self._leftovers.watch)(place, id(fixturedef), outcome.get_result())
        fixturedef.addfinalizer(lambda: self._leftovers.forget(place, id(fixturedef)))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_teardown(self, item, nextitem):
        file = _test_file_of(item)
        is_last = file is not None and (nextitem is None or _test_file_of(nextitem) is not file)
        if is_last and nextitem is None:
            # This goes before the session's own fixtures, which would still be there for another.
            item.session.addfinalizer(lambda: self._end(str(file.path)))
        yield
        if is_last and nextitem is not None:
            self._end(str(file.path))


class Reporter:
    def __init__(self, channel, request, dependence):
        self._channel = channel
        self._is_filtered = request["filtered"]
        self._dependence = dependence
        self.errors = {path: [] for path in request["files"]}  # Of the files that are not done.
        self._left = defaultdict(int)
        self._places = {}  # By item: its file, and its index there.
        self._started = set()
        self._failures = []  # Of the report at hand.
        self._test = None
        self.has_started = self.has_collected = self.has_failures = False

    def pytest_plugin_registered(self, plugin):
        """A conftest.py with hooks can change any test, not only those below it."""
        source = getattr(plugin, "__file__", None) if isinstance(plugin, type(os)) else None
        if (
            source
            and source.endswith("conftest.py")
            and any(name.startswith("pytest_") for name in vars(plugin))
        ):
            self._dependence.share({("file", source)})

    def pytest_collectstart(self):
        self.has_started = True

    def pytest_collection(self, session):
        terminal = session.config.pluginmanager.get_plugin("terminalreporter")
        if terminal is not None:
            terminal.showfspath = False  # Nobody reads its progress, which is slow to print.

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        file = _test_file_of(collector)
        path = str(file.path) if file is not None else None
        self._dependence.enter(path)
        report = (yield).get_result()
        self._dependence.enter(None)
        if path in self.errors:
            self._channel.send(type="alive")
        if not report.failed:
            return
        self.has_failures = True
        self._failures = [failure_of(report)]
        folder = os.path.join(
            collector.path.parent if collector.path.is_file() else collector.path, ""
        )
        if path is None:
            self._dependence.share_all()
        for other, errors in self.errors.items():
            if other == path or (
                path is None and (collector.parent is None or other.startswith(folder))
            ):
                errors.extend(self._failures)

    def pytest_exception_interact(self, call):
        for failure in self._failures[-1:]:
            failure["frames"] = frames_of(call.excinfo.value)

    def _describe(self, item, file):
        chain = item.listchain()
        source, line, _ = item.location
        is_there = line is not None and line >= 0 and item.config.rootpath / source == file.path
        titles = [node.name for node in chain[chain.index(file) + 1 :]] or [item.name]
        return {"titles": titles, "line": line + 1} if is_there else {"titles": titles}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session):
        tests = {path: [] for path in self.errors}
        for item in session.items:
            file = _test_file_of(item)
            # What a plugin adds outside any file has to count somewhere.
            path = (
                str(file.path)
                if file is not None and str(file.path) in tests
                else next(iter(tests))
            )
            self._places[item] = (path, len(tests[path]))
            tests[path].append(self._describe(item, file) if file else {"titles": [item.nodeid]})
        for path, found in tests.items():
            self._channel.send(type="collected", file=path, tests=found)
        self.has_collected = True
        if self._is_filtered:
            wanted = set(self._channel.receive()["tests"])
            session.items[:] = [item for item in session.items if self._places[item][1] in wanted]
        for item in session.items:
            self._left[self._places[item][0]] += 1
        for path in tests:
            if self._left[path] == 0:
                self.finish_unless_last(path)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        path, index = self._places[item]
        if path not in self._started:
            self._started.add(path)
            self._dependence.tell(path)
        self._channel.send(type="began", file=path, test=index)
        self._failures = []
        self._test = {
            "status": "skipped",
            "durationMs": 0,
            "errors": self._failures,
            "sections": [],
        }
        self._dependence.enter(path, is_running=True)
        outcome = yield
        self._dependence.enter(None)
        if outcome.excinfo is not None:
            return
        self._channel.send(type="ended", file=path, test=index, **self._test)
        self._left[path] -= 1
        if self._left[path] == 0:
            self.finish_unless_last(path)

    def pytest_runtest_logreport(self, report):
        test = self._test
        test["durationMs"] += report.duration * 1000
        test["sections"] = report.sections
        if report.failed:
            self.has_failures = True
            test["status"] = "failed"
            self._failures.append(failure_of(report))
        elif report.when == "call" and test["status"] != "failed" and report.outcome != "rerun":
            test["status"] = "passed" if report.passed else "skipped"

    def finish_unless_last(self, path):
        """The last one waits, to take what fails at the end of the session."""
        if len(self.errors) > 1:
            self.finish(path)

    def is_cut_short(self):
        return not self.has_collected or any(self._left.values())

    def finish(self, path):
        self._dependence.tell(path, True)
        self._channel.send(type="done", file=path, errors=self.errors.pop(path))
