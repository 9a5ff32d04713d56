"""What a command's text and output tell: the files that it changed or printed, and if it failed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.model import Episode
from hitherto.work import calls, files, results
from hitherto.work.masking import hides_failure

SCRIPT = "python3 - <<'EOF'\n{}\nEOF"


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("perl -pi -e 's/basket/cart/g' lib/checkout.pl", "lib/checkout.pl"),
        ("perl -0pi.bak -e 's/a/b/' a.pl b.pl", "a.pl b.pl"),
        ("sed -i '' 's|a > b|c|' a.go", "a.go"),
        ("sed -E -i.bak -e s/a/b/ -e s/c/d/ a.go b.go && go vet", "a.go b.go"),
        ("sudo sed --in-place s/a/b/ /etc/hosts", "/etc/hosts"),
        ("gawk -i inplace '{print $1}' a.csv", "a.csv"),
        ("printf 'cart\\n' >> docs/words.txt", "docs/words.txt"),
        ("cat > a.ts << 'EOF'\nif (a > b.c) {}\nEOF\ncat <<EOF >b.ts\nx\nEOF", "a.ts b.ts"),
        ("cd web && echo x | tee -a ../a.md b.md >/dev/null", "a.md web/b.md"),
        ("jq . package.json > new.json && mv new.json package.json", "package.json"),
        ("echo x > probe_test.go; go test; rm probe_test.go", ""),
        ("Set-Content -Path src/a.cs -Value 'x' -Encoding utf8", "src/a.cs"),
        ("(Get-Content a.cs) -replace 'a','b' | Out-File -Encoding utf8 a.cs", "a.cs"),
        (SCRIPT.format("p = 'a.go'\nopen('c.go').read()\nopen(p, 'w').write(s)"), "a.go"),
        (SCRIPT.format('for p in ["a.go", "b.go"]:\n    Path(p).write_text(s)'), "a.go b.go"),
        ("""node -e "fs.writeFileSync('a.json', s)" """, "a.json"),
        (
            SCRIPT.format("p='a.go'\nopen(p,'w').write(s)\nq=Path('b.go')\nq.write_text(s)"),
            "a.go b.go",
        ),
        ("git apply <<'EOF'\n--- a/a.go\n+++ b/a.go\nEOF", "a.go"),
        ("git apply --check <<'EOF'\n--- a/a.go\n+++ b/a.go\nEOF", ""),
        ("sd basket cart a.go; yq e -i '.a = 1' b.yml; yq .a c.yml", "a.go b.yml"),
        ('bash -lc "sed -i s/a/b/ a.go"', "a.go"),
        ('for f in a b; do sed -i s/a/b/ "src/${f}.go"; done', "src/a.go src/b.go"),
        ("(cd web && echo > a.md); echo > b.md", "web/a.md b.md"),
        ("[[ $a > b ]] && (( a > 3 ))", ""),
        ("sed -n '1,5p' a.go; perl -Mstrict -ne print a.go; grep -i '>>>>' a.go", ""),
        ("make 2>errors.txt >build.log; ls >/dev/null 2>&1; dir > $null", ""),
        ('for f in *.go; do sed -i s/a/b/ "$f"; done; sed -i s/a/b/ *.go', ""),
        ("git commit -m \"$(cat <<'EOF'\nSend a > b.txt\nEOF\n)\"", ""),
    ],
)
def test_the_files_that_a_command_changes(command, changed):
    assert files.changed(command) == changed.split()


def test_files_are_found_from_the_folder_where_the_command_ran():
    assert files.changed("cd .. && echo > my\\ notes.md", "/till/web") == ["/till/my notes.md"]
    assert files.changed("Add-Content ui\\menu.cs x", "e:\\kiosk") == ["E:/kiosk/ui/menu.cs"]
    assert files.changed("cd /e/till && echo > a.cs", "E:\\kiosk") == ["E:/till/a.cs"]


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("cat a.py b.py", "a.py b.py"),
        ("nl -ba src/a.py | sed -n '10,40p'", "src/a.py"),
        (
            "cd src && sed -n -e 1,5p a.py; head -n 20 b.py; tail -c +5 < c",
            "src/a.py src/b.py src/c",
        ),
        ("awk -F , 'NR < 5' a.csv", "a.csv"),
        ("Get-Content -Path a.cs -TotalCount 40", "a.cs"),
        ("cat a.py > b.py; sed -i s/a/b/ a.py; git log | head -5; cat <<EOF\nx\nEOF", ""),
    ],
)
def test_the_files_that_a_command_prints(command, printed):
    assert files.printed(command) == printed.split()


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("pytest | tail -1", "=== 2 failed, 3 passed in 0.2s ===", True),
        ("go vet ./... 2>&1 | head", "# till\nvet: a/b.go:3:1: undefined: x", True),
        ("npx eslint . | tail", "✖ 3 problems (1 error, 2 warnings)", True),
        ("dotnet.exe build | Select-Object -Last 5", "Build FAILED.\r\n", True),
        ("go test > run.log; tail run.log", "FAIL\ttill", True),
        ("cat -A a.ts | head", "cat: illegal option -- A", True),
        ("cd a && pnpm test | tail", "bash: line 1: pnpm: command not found", True),
        ("pnpm dev | tail", "zsh:1: command not found: pnpm", True),
        ("git push 2>&1 | tail -3", "fatal: The current branch has no upstream branch.", True),
        ("pip install yaml 2>&1 | tail", "ERROR: No matching distribution found for yaml", True),
        ("python a.py | head", "Traceback (most recent call last):\nKeyError: 1", True),
        ("npx playwright test | tail", "  1 failed\n    pay.spec.ts", True),
        ("npm run build 2>&1 | tail", "Failed to compile.", True),
        ("npm test | tail", "# pass 2\n# fail 1", True),
        ("swift test | tail", "\t Executed 3 tests, with 1 failure (0 unexpected)", True),
        ("flutter test | tail", "00:02 +3 -1: Some tests failed.", True),
        ('npm test >/dev/null; echo "exit: $?"', "exit: 1", True),
        ("npm test; echo $?", "3\n0", False),
        ('npm test; grep TODO a.js; echo "exit: $?"', "exit: 1", False),
        ("npx eslint . | tail", "✖ 2 problems (0 errors, 2 warnings)", False),
        ("bun test | tail", "error: queue is full\n(pass) fails when full\n 0 fail", False),
        ("cat ci.log", "FAIL\ttill", False),
        ("tail -5 nohup | head", "bash: pnpm: command not found", False),
        ("grep -h FAIL old.log; go test", "FAIL\ttill\nok\ttill", False),
        ("gh run view --log | grep -i error", "npm error Missing script", False),
        ("git log | head", "fatal: is what it said", False),
    ],
)
def test_a_failure_behind_a_pipe_and_output_that_only_quotes_one(command, output, failed):
    assert hides_failure(command, output) == failed


@pytest.mark.parametrize("drive", ["/c", "/mnt/c", "c:"])
def test_a_file_on_windows_is_one_however_a_shell_spells_its_drive(drive):
    assert files.changed(f"tee {drive}/shop/a.py 2>/dev/null", "C:/shop") == ["C:/shop/a.py"]


PIECES = [*"<>|&;()'\"\\\n $~\0", "<<", "EOF", "sed", "-i", "cd", "cat", "mv", "a.py", "C:\\", "~/"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["", "/a", "C:\\a"]))
def test_any_text_is_read_as_a_command(command, folder):
    found = files.changed(command, folder) + files.printed(command, folder)
    assert all(path and path.isprintable() for path in found)
    assert not hides_failure(command, "all is well")


def test_edits_through_the_shell_are_told_unless_they_failed(machine, shop):
    session = machine.session(shop).user("Call a basket a cart everywhere")
    session.bash("perl -pi -e 's/basket/cart/g' lib/checkout.pl")
    session.bash("printf 'cart\\n' >> docs/words.txt && pytest", "1 failed in 1s", error=True)
    session.bash("sed -i s/a/b/ gone.py", "sed: can't read gone.py", error=True)
    session.bash("echo x > /tmp/draft.py").reply("Done.")
    import_history()
    (line,) = [line for line in briefing().splitlines() if "Edited" in line]
    assert "lib/checkout.pl" in line and "docs/words.txt" in line
    assert "gone.py" not in line and "draft" not in line


def test_a_run_whose_end_is_unknown_leaves_no_last_failure_to_tell():
    failed = Episode(
        "e1", "", "", "", "call", "assistant", "pytest", outcome="failed", action="run"
    )
    assert results.failing([failed])
    assert results.failing([failed, failed._replace(outcome="unknown")]) == []


@pytest.mark.parametrize("program", ["hitherto", "~/.local/bin/hitherto", r"C:\bin\hitherto.exe"])
def test_a_command_that_only_talks_to_hitherto_is_not_kept(program):
    assert calls.run(f"{program} recall tides", "", {}) is None
    assert calls.run(f"{program} remember 'Tides are low'", "", {}) == calls.Call("remember")
