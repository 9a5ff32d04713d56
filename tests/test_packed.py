import subprocess
import sys

import pytest

from hitherto import packed


def run_in(runtime, code):
    command = [
        sys.executable,
        "-I",
        "-S",
        "-B",
        "-c",
        f"import sys; sys.path += sys.argv[1:]; {code}",
    ]
    return subprocess.run([*command, runtime], capture_output=True, text=True)


def test_the_runtime_imports_from_its_pack_and_tracebacks_show_the_source(installed):
    (runtime,) = (installed.data / "runtime").iterdir()
    assert (runtime / "hitherto" / packed.NAME).exists()
    code = "from hitherto import clock; print(clock.__loader__); clock.shift('x', days=1)"
    done = run_in(runtime, code)
    assert "packed" in done.stdout
    assert "hitherto/clock.py" in done.stderr and "fromisoformat(stored)" in done.stderr


@pytest.mark.parametrize(
    ("change", "loader"),
    [
        ("sys.hexversion += 0x100", "packed"),
        ("sys.hexversion += 0x10000; sys.implementation.cache_tag += '0'", "SourceFileLoader"),
        ("import re, _sre; sys.modules['_sre'] = type('Other', (), {'compile': int})", "packed"),
    ],
    ids=["a patch release", "a minor release", "another engine for patterns"],
)
def test_the_runtime_works_under_a_changed_python(installed, change, loader):
    (runtime,) = (installed.data / "runtime").iterdir()
    work = "from hitherto import redact; print(redact.__loader__, redact.redact('x://a:hunter2@b'))"
    done = run_in(runtime, f"{change}; {work}")
    assert done.stderr == "" and loader in done.stdout and "hunter2" not in done.stdout


def test_a_library_that_no_longer_loads_is_told_with_its_cure(installed):
    (runtime,) = (installed.data / "runtime").iterdir()
    start = "sys.argv[1:] = ['export']; from hitherto.cli import main; main()"
    said = run_in(runtime, f"sys.modules['pydantic_core._pydantic_core'] = None; {start}").stderr
    assert "cannot load its libraries" in said and "install.sh again" in said


def test_recall_loads_nothing_that_only_writing_needs(installed, shop):
    (runtime,) = (installed.data / "runtime").iterdir()
    installed.session(shop).work("add a cart")
    installed.run("recall", "cart")  # which catches up
    code = "import hitherto.cli.recall as r; r.recall.recall('cart'); print(*sys.modules)"
    loaded = set(run_in(runtime, code).stdout.split())
    ours = ("upgrading", "conclusions", "memories.write", "capture.transcripts", "views.greeting")
    assert "hitherto.search.rank" in loaded
    assert not loaded & {"jinja2", "yaml", "rich", "pydantic", *(f"hitherto.{n}" for n in ours)}
