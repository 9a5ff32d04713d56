import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto.redact import redact
from hitherto.redact.forms import SECRETS
from tests.support.secrets import RANDOM, TOKEN
from tests.support.shared import corpus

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
        *("MDP : §", "le mdp est §", "DB_MDP=§"),
        *("§ <- that's the client secret", "Paste `§` into the Secret field", "requirepass §"),
        *("A new secret:\n$ openssl rand -hex 32\n§", "api_keys:\n  - §", "sqlplus hr/§@db"),
        *('new NetworkCredential("svc", "§")', "log in with qa@example.com / §"),
        *('variable "db_password" {\n  type = string\n  default = "§"\n}', "ldapsearch -x -w §"),
        *("it will ask for a password, it's §", 'pass = "§"'),
        *('getConnection(url, "hr", "§")', 'ConvertTo-SecureString "§"', "-storepass §"),
        "İİ DSN is till:§@unix(/run/mysqld.sock)/till, İ",
        *("root:§@/till", "jdbc:oracle:thin:scott/§@db:1521", "net use z: /user:app §"),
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


def test_no_secret_is_written_anywhere(installed, shop):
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


def test_a_cut_colour_code_does_not_hide_a_token():
    assert RANDOM not in redact(f"\x1b[0 . {TOKEN}")
