import random
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.redact import redact
from hitherto.redact.forms import SECRETS
from tests.support.machine import context, git, write
from tests.support.shared import corpus

RANDOM = "Q7W2E9R4T1Y8U3I6O5P0ASDFGHJKLZXC"
TOKEN = f"ghp_{RANDOM}"
HASH = "3fa9c1e77b02d4c40d2b891ce07a5b6c7d8e9f01"


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: secret.sample)
def test_each_pattern_removes_its_sample(secret):
    cleaned = redact(f"try {secret.sample.replace('*', RANDOM)} again")
    assert RANDOM[:12] not in cleaned
    assert cleaned.startswith("try ") and cleaned.endswith(" again")
    assert f"[redacted {secret.name}]" in cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "text",
    [
        "password: hunter2",
        "my password: 83749201",
        "**Password:** `tr0ub4dor`",
        "POSTGRES_PASSWORD: supersecretpw",
        "DB_PASSWORD=ab&9Xk2mQ7z",
        "my API key: 0123456789abcdef0123456789abcdef",
        "OPENAI_KEY=a1b2c3d4e5f6a7b8c9",
        "API_KEY_PROD=a1b2c3d4e5",
        'const apiKey: string = "a1b2c3d4e5"',
        'os.environ["API_KEY"] = "a1b2c3d4e5"',
        "define('DB_PASSWORD', 'swordfish')",
        "CREATE USER app WITH PASSWORD 'swordfish'",
        "SECRET_KEY = '$k2(x7#a1b2c3d4e5'",
        "aws configure set aws_secret_access_key /Jalr7XUtnFEMI/K7MDENG",
        "docker login -u me -p swordfish",
        "curl localhost \\\n  -u me:swordfish",
        "/maps?key=a1b2c3d4e5f6a7b8c9",
        'password = "correct horse battery"',
        "PGPASSWORD=swordfish psql",
        "redis://:p@ss@cache:6379",
        '{\\"api_key\\": \\"a1b2c3d4e5\\"}',
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY",
        "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEA cut short",
        "Server=db;User Id=sa;Pwd=a1b2c3d4;",
        f"//registry.example/:_auth={RANDOM}",
        f"client-key-data: {RANDOM}",
        f"/report.pdf?X-Amz-Signature={HASH}",
        "<password>a1b2c3d4</password>",
        '<add key="ApiKey" value="a1b2c3d4e5" />',
        "CREATE USER app IDENTIFIED BY 'swordfish'",
        "redis-cli -h cache -a swordfish ping",
        "openssl enc -pass pass:swordfish",
        "login --client-secret a1b2c3d4e5",
        f"Authorization: ApiKey {RANDOM}",
        "ENV DB_PASSWORD swordfish",
        "set -gx GITHUB_TOKEN a1b2c3d4e5",
        'setx API_KEY "a1b2c3d4e5"',
        'ENV DB_PASSWORD "two words"',
        "git config --global github.token a1b2c3d4e5",
        "gh secret set TOKEN -R team/shop --body=a1b2c3d4e5",
        "SetEnv APP_SECRET a1b2c3d4e5",
        "npm config set //registry.example/:_authToken a1b2c3d4e5",
        "gh secret set DEPLOY_TOKEN --body 'a1b2c3d4e5'",
        f"first line\\n{TOKEN}",
        f"/next?to=a%3D{TOKEN}",
    ],
)
def test_other_spellings_of_secrets(text):
    assert "[redacted" in redact(text)


def test_a_quoted_secret_goes_whole_whatever_it_begins_with():
    assert redact("SECRET_KEY = ')zd@=phz6(k2m8q=irk+yj'") == "SECRET_KEY = '[redacted secret]'"


@pytest.mark.parametrize(
    "form",
    [
        *("DB_PASSWORD_READONLY=§", "API_KEY_EU=§", "STRIPE_SECRET_OLD=§", "GITHUB_PAT=§"),
        *('openai_key = "§"', "pw: §", "pass: §", "set the password to §.", "Here's the key: §"),
        *("use password § for the db", "§ is the token", "token:\n```sh\n§\n```"),
        *("| staging | token | § |", "| Host | Password |\n|---|---|\n| db | `§` |"),
        *("user,api_key\nana,§", "mongosh -u root -p §", "sqlcmd -P §", "vault login §"),
        *("htpasswd -b .htpasswd ana §", "echo 'ana:§' | chpasswd", "jwt.sign(claims, '§')"),
        *("az login --service-principal -u app -p § --tenant t", "Passwort: §", "contraseña: §"),
        *("пароль: §", "密码：§", "password：§", "mot de passe : §", "パスワード: §"),
        *("§ <- that's the client secret", "Paste `§` into the Secret field", "requirepass §"),
        *("A new secret:\n$ openssl rand -hex 32\n§", "api_keys:\n  - §", "sqlplus hr/§@db"),
        *('new NetworkCredential("svc", "§")', "log in with qa@example.com / §"),
        *('variable "db_password" {\n  type = string\n  default = "§"\n}', "ldapsearch -x -w §"),
        *("it will ask for a password, it's §", 'pass = "§"'),
        *('getConnection(url, "hr", "§")', 'ConvertTo-SecureString "§"', "-storepass §"),
        "İİ DSN is till:§@unix(/run/mysqld.sock)/till, İ",
    ],
)
def test_a_random_value_goes_from_beside_a_telling_word(form):
    chance = random.Random(form)
    for value in (
        "".join(chance.choices(string.ascii_letters + string.digits, k=25)),
        "Rv8qTz3Lw6Yd",
    ):
        cleaned = redact(form.replace("§", value))
        assert cleaned in [form.replace("§", f"[redacted {as_}]") for as_ in ("secret", "password")]


@pytest.mark.parametrize(
    "text",
    [
        "Passwords are hashed with PBKDF2-SHA256",
        "Tests pass only with python311, and CI must pass on ubuntu-22 and windows-2022",
        "The bypass for ticket JIRA-4821 is temporary; use compass on node-prod-01",
        f"Login bug introduced with {HASH}",
        "ssh deploy@staging-03.example.com with the usual key",
        f"Fix the token refresh in {HASH}",
        f'{{"token_id": "{RANDOM}"}}',
        "--- PASS: TestRetriesWithCredentialsOn401 (0.00s)",
        "func auth(c *HTTPSession) calls isHTTPEndpoint",
        f"git log -p {HASH[:12]}..HEAD && mkdir -p build/v2024",
        f"commit {HASH}",
        "session 4a0d339e-0d24-4395-876a-6022ee7b10d8",
        "token = lexer.next_token()",
        "password: string;",
        'api_key = os.environ["API_KEY"]',
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "max_token=4096",
        "postgres://app:${PASSWORD}@db",
        "https://example.com:8080/a@b",
        "use Bearer authentication here",
        "the task-runner-configuration-for-the-build",
        "the token is base64-encoded",
        "token: uint256",
        'password: "Password is required"',
        "CACHE_KEY = 'user:1'",
        "docker run --name mysql -p3306:3306",
        "mysql failed; find . -print",
        "http://localhost:3000?email=a@b.com",
        "Wrap the route in <Private> and add a logout button",
        "It starts with -----BEGIN RSA PRIVATE KEY----- and fails to load",
        f"image@sha256:{HASH}{HASH[:24]}",
        f'"integrity": "sha512-{RANDOM}+{RANDOM}=="',
        '{"auth": "clientCredentials"}',
        "login --password <password> --user <name>",
        '<input name="password" value={password} />',
        "<Token>identifier</Token>",
        "each row is identified by 'name'",
        "cd build;pwd=$(pwd)",
        "ENV API_TOKEN ${API_TOKEN}",
        "ENV TOKEN_PATH /run/secrets/token1",
        "gh secret set DB_PASSWORD --repo team/shop",
        "config set password policies first",
    ],
)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b\nc</private> d", "a [private] d"),
        ("a <PRIVATE>b <private>c</private> d</Private> e", "a [private] e"),
        ('a <private why="x">b</private>', "a [private]"),
        ("a <private>never closed", "a [private]"),
    ],
)
def test_private_passages(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize("folder", ["claude-transcripts", "codex-rollouts"])
def test_no_pattern_fires_on_real_sessions(machine, folder):
    """They are full of hashes, UUIDs and code, and hold no secret."""
    assert machine.json("import", corpus(folder))["added"]
    assert not machine.sql("SELECT ref FROM episodes WHERE instr(text || output, '[redacted ')")


@given(st.text(), st.text())
def test_a_token_goes_whatever_surrounds_it(before, after):
    assert RANDOM not in redact(f"{before} . {TOKEN} {after}")


def test_fault_3_no_secret_is_written_anywhere(installed, shop):
    key = f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n-----END PRIVATE KEY-----"
    leak = f"{TOKEN} {key} postgres://app:{RANDOM}@db <private>{RANDOM}</private> {HASH}"
    session = installed.session(shop, branch=TOKEN).user(leak).record("ai-title", aiTitle=leak)
    session.bash(f"pytest '{leak}'", "x " * 240 + leak + "\n" * 3000 + leak, error=True)
    session.edit("key.txt", new=key, old=key.replace(RANDOM, "old")).edit(".env", f"A={RANDOM}")
    session.bash(f"git commit -m '{TOKEN}'", f"[main 3fa9c1e] {TOKEN}").raw(f"{{{TOKEN}\n")
    session.bash(f"cat > .env <<E\nA={RANDOM}\nE\necho B={RANDOM} >> .env").reply(leak)
    installed.hook("PostToolUse", session, tool_response=leak)
    installed.raw_hook("Stop", f"{{{TOKEN}".encode())
    assert RANDOM[:10] not in installed.greeting(shop)
    installed.settle()
    assert RANDOM[:10].lower().encode() not in installed.stored_bytes().lower()
    assert installed.json("recall", HASH)["hits"]
    ours = [path for path in installed.data.rglob("*") if "runtime" not in path.parts]
    assert [path for path in [installed.data, *ours] if path.stat().st_mode & 0o077] == []


def assert_kept_out(machine, session, shop):
    session.work("More about the merger")
    fork = machine.session(shop)
    machine.run("stats")
    fork.raw(session.path.read_text().replace(session.id, fork.id))
    machine.session(shop).work("Cache the station list")
    machine.run("import")
    machine.run("import", session.path.parent, "--project", shop)
    assert "station" in machine.greeting(shop)
    assert b"merger" not in machine.stored_bytes()


def test_hitherto_off_keeps_a_session_out_and_memory_out_of_it(installed, shop):
    installed.session(shop).work("Add tide alerts")
    session = installed.session(shop)
    assert installed.hook("SessionStart", session, env={"HITHERTO_OFF": "1"}) == {}
    assert_kept_out(installed, session.work("Plan the merger"), shop)


def test_a_pause_keeps_its_sessions_out_for_good(installed, shop):
    installed.session(shop).work("Add tide alerts")
    installed.run("pause")
    session = installed.session(shop).work("Plan the merger")
    output = installed.hook("SessionStart", installed.session(shop))
    assert "paused" in output["systemMessage"] and not context(output)
    installed.run("resume")
    assert_kept_out(installed, session, shop)
    assert "tide alerts" in installed.greeting(shop)


def test_a_pause_also_holds_for_sessions_that_no_hook_saw(machine, shop):
    machine.run("pause", env={"HITHERTO_NOW": "2026-03-01T00:00Z"})
    machine.session(shop, at="2026-02-01T00:00Z").work("Add tide alerts")
    machine.session(shop, at="2026-03-02T00:00Z").work("Plan the merger")
    assert machine.json("import", machine.home / ".claude")["added"] == 0
    machine.run("resume", env={"HITHERTO_NOW": "2026-03-03T00:00Z"})
    assert machine.json("import", machine.home / ".claude")["added"] == 3
    assert b"merger" not in machine.stored_bytes()


def test_an_excluded_folder_and_its_worktrees_stay_out_for_good(installed, shop):
    installed.configure('\ufeffExclude = ["~/shop/"]\r\n')
    git(shop, "worktree", "add", "../tree")
    session = installed.session(installed.home / "tree").work("Plan the merger")
    installed.session(installed.repository("shop2")).work("Add tide alerts")
    assert installed.greeting(shop) == ""
    assert installed.json("stats")["sessions"] == 1
    installed.configure("")
    assert_kept_out(installed, session, shop)


def test_nothing_is_captured_while_the_exclusions_cannot_be_read(installed, shop):
    installed.configure('exclude = ["~/shop"')
    installed.session(shop).work("Plan the merger")
    assert "config.toml" in installed.greeting(shop)
    assert "config.toml" in installed.run("import", code=1).stderr
    assert b"merger" not in installed.stored_bytes()


def test_a_session_that_strays_into_a_paused_or_excluded_folder_stays_out(installed, shop):
    diary = installed.home / "diary"
    (diary / "2026").mkdir(parents=True)
    installed.run("pause", "--project", diary)
    installed.configure('exclude = ["~/clients"]')
    installed.session(diary / "2026").work("Plan the merger")
    installed.session(shop).user("Look around").user("Plan the merger", cwd=str(diary))
    installed.session(shop).edit("../clients/nda.md", new="the merger")
    assert installed.json("stats")["episodes"] == 0


@pytest.mark.parametrize(
    ("tool", "argument", "value", "stays_out"),
    [
        ("Grep", "path", "{home}/my clients", True),
        ("Glob", "path", "../my clients/acme", True),
        ("Bash", "command", "cat '{home}/my clients/nda.md' | head", True),
        ("Bash", "command", 'git -C "$HOME/my clients/acme" log', True),
        ("Bash", "command", "make && ls ~/'my clients'", True),
        ("Glob", "pattern", "{home}/my clients/**/*.md", True),
        ("Bash", "command", "cat > ~/diary/today.md <<'E'\nsailed\nE", True),
        ("Bash", "command", "date | tee ~/diary/today.md", True),
        ("Bash", "command", "bash -c 'pytest --rootdir={home}/diary'", True),
        ("Bash", "command", "cd ~ && cat diary/today.md", True),
        ("Bash", "command", "curl localhost/my/clients ~nobody/x && ls ../", False),
    ],
)
def test_a_session_that_names_an_excluded_path_stays_out(
    machine, shop, tool, argument, value, stays_out
):
    machine.configure('exclude = ["~/my clients", "~/diary"]')
    session = machine.session(shop).user("Look at the other code")
    session.start_call(tool, **{argument: value.format(home=machine.home)}).result().reply("Seen")
    assert machine.json("import")["added"] == (0 if stays_out else 3)


def test_a_greeting_stores_nothing_of_an_excluded_project(installed):
    installed.configure('exclude = ["~/clients"]')
    assert installed.greeting(installed.repository("clients/takeover")) == ""
    installed.settle()
    assert installed.sql("SELECT name FROM projects") == []


def test_the_overview_leaves_out_what_was_excluded_later(installed, shop):
    installed.session(shop).work("Plan the merger")
    installed.run("stats")
    assert "merger" in installed.greeting(installed.home)
    installed.configure('exclude = ["~/shop"]')
    assert installed.greeting(installed.home) == ""


def test_a_pause_outlives_the_store_and_only_postpones_older_history(machine, shop):
    machine.session(shop).work("Add tide alerts")
    machine.run("pause")
    (machine.data / "hitherto.db").unlink()
    assert machine.json("import")["added"] == 0
    machine.run("resume")
    assert machine.json("import")["added"] == 3


@pytest.mark.parametrize(
    "command",
    [
        ["briefing"],
        ["recall", "a"],
        ["read", "e0"],
        ["export"],
        ["export", "a"],
        ["sync"],
        ["import"],
    ],
)
def test_hitherto_off_also_keeps_commands_from_telling(machine, command):
    assert "HITHERTO_OFF" in machine.run(*command, env={"HITHERTO_OFF": "1"}, code=1).stderr


SHOWINGS = {
    "mention": lambda s, file: s.user("Summarise @~/legal/case.md."),
    "attachment": lambda s, file: s.user("Summarise this").record(
        "attachment", attachment={"type": "file", "filename": file}
    ),
    "grep": lambda s, file: s.bash("grep -r word ~", f"{file}:word"),
    "relative grep": lambda s, file: s.bash("cd ~ && rg word", "./legal/case.md:3:word"),
    "colours": lambda s, file: s.bash("grep -r a ~", f"\x1b[35m{file[:-7]}[2024] a.md\x1b[m:a"),
    "Grep": lambda s, file: s.start_call("Grep", path=file[:-14]).result("legal/case.md"),
    "wildcard": lambda s, file: write(Path(file), "") and s.bash("cat ~/leg*/case.md", "a"),
    "editor": lambda s, file: s.user(f"<ide_opened_file>Opened {file}</ide_opened_file> Fix it"),
    "own command": lambda s, file: s.user("<bash-input>cat ~/legal/case.md</bash-input>"),
    "script": lambda s, file: s.bash("./find.sh", "Found in ../legal/case.md"),
}


@pytest.mark.parametrize("show", SHOWINGS.values(), ids=SHOWINGS)
def test_a_session_that_is_shown_an_excluded_file_stays_out(machine, shop, show):
    machine.configure('exclude = ["~/legal"]')
    session = show(machine.session(shop), f"{machine.home}/legal/case.md").reply("It is a merger")
    machine.session(shop).bash("rg word", "legal/terms.md:word\nsrc/legal/terms.md:word")
    machine.run("import")
    session.work("More about the merger")
    machine.run("import")
    assert machine.json("stats")["episodes"] == 1 and b"merger" not in machine.stored_bytes()


def test_what_a_subagent_found_in_an_excluded_folder_is_taken_back(machine, shop):
    machine.configure('exclude = ["~/legal"]')
    session, helper = machine.session(shop).user("Look for a precedent"), machine.session(shop)
    helper.id, helper.path = session.id, session.path.with_suffix("") / "subagents/agent-a.jsonl"
    block = {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": "~/legal/a.md"}}
    helper.record("assistant", isSidechain=True, message={"content": [block]})
    session.reply("There is a merger")
    machine.run("import")
    assert machine.json("stats")["episodes"] == 1 and b"merger" not in machine.stored_bytes()


def test_not_even_the_name_of_an_excluded_folder_is_stored(installed):
    installed.configure('exclude = ["~/legal"]')
    folder = installed.repository("legal/merger")
    session = installed.session(folder)
    write(session.path.parent / "memory/plan.md", "Buy them")
    installed.hook("SessionStart", session)
    installed.hook("Stop", session.work("Plan it").raw("not json\n"))
    assert installed.json("briefing", cwd=folder) == {"text": ""}
    for command in (
        ["remember", "A fact"],
        ["pause"],
        ["events", "--post", "a"],
        ["import", "--from", "git"],
    ):
        assert "exclude" in installed.run(*command, cwd=folder, code=1).stderr
    installed.run("import")
    installed.session(installed.repository("legal-tools")).work("Lint the contracts")
    assert "contracts" in installed.greeting(installed.home / "legal-tools")
    assert installed.checks(code=0)["backlog"]["detail"].startswith("empty")
    installed.settle()
    assert b"merger" not in installed.stored_bytes()


def test_what_was_excluded_later_is_told_only_to_who_names_it(machine, shop):
    machine.run("remember", "The merger is in May")
    machine.configure('exclude = ["~/shop"]')
    assert machine.json("recall", "merger", "--all-projects", cwd=machine.home)["hits"] == []
    whole = machine.run("export")
    assert "merger" not in whole.stdout and "1 excluded project" in whole.stderr
    assert "merger" in machine.run("export", "--project", shop).stdout


@pytest.mark.parametrize("cwd", ["E:\\src\\kiosk", "e:/src/kiosk", "\\\\nas\\src\\kiosk"])
def test_a_history_from_windows_keeps_its_secret_files_and_its_own_project(machine, shop, cwd):
    session = machine.session(cwd).user("Set up the kiosk")
    for name in (".ENV.local", "menu.cs"):
        session.start_call("Write", file_path=f"{cwd}\\{name}", content=f"in {name}").result()
    machine.session("C:\\Clients\\acme").user("Plan the merger")
    machine.configure("exclude = ['c:\\clients']")
    machine.run("import")
    assert machine.sql("SELECT name FROM projects") == [("kiosk",)]
    stored = machine.sql("SELECT path, text FROM episodes WHERE kind = 'call'")
    assert stored == [(".ENV.local", ""), ("menu.cs", "in menu.cs")]


def test_the_server_keeps_an_off_session_out_where_no_hook_runs(machine, shop):
    session = machine.session(shop).work("Plan the merger")
    machine.run("serve", env={"HITHERTO_OFF": "1", "CLAUDE_CODE_SESSION_ID": session.id})
    assert machine.json("import")["added"] == 0
