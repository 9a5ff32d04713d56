"""The little that conflict detection knows about words."""

from hitherto.english import grammar


def stems(text: str) -> frozenset[str]:
    return frozenset(map(grammar.stem, text.split()))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FILLER = _words("""
    the our my their its your this these we i you us they it s do does always please should must
    shall will can currently still just all set been being really only by-default
""")
PREPOSITIONS = _words("""
    for as in on at to with via using by from under over after before every within below into of
    when whenever while unless except until during through without against inside per between
""")
# A subject that stands for the whole project adds nothing to a claim.
WHOLE = stems("project repository codebase team user")

MAKING = _words("add create make update write implement")
# Verbs whose object is one of several: a second value adds to the first.
ADDITIVE_VERBS = stems("""
    support accept include have contain depend provide like love know handle integrate offer allow
    expose export import call read cover block fix affect fail break work speak see add avoid need
    require maintain review test check return send publish emit install enable watch want
""")
# Those of them that still take only one amount or version.
MEASURING_VERBS = stems("have need require allow return")
VERBS = ADDITIVE_VERBS | stems("""
    be use prefer run listen live deploy host store keep write own lead expire default start
    happen go ship take retry wait point target sit report build serve rotate hold last cost
    belong manage stay pin cap limit locate base name schedule assign license cut
""")
# With these, a thing is in one place or with one owner at a time.
PLACING = frozenset(
    (grammar.stem(verb), preposition)
    for verbs, prepositions in {
        "live store keep locate base host sit": "in at on under",
        "deploy host": "to on",
        "write": "in",
        "work": "at",
        "default point pin report belong assign": "to",
        "manage": "by",
        "license": "under",
    }.items()
    for verb in verbs.split()
    for preposition in prepositions.split()
)

# Nouns that name a property with one value. That of a setting is often a plain word.
SETTINGS = stems("""
    setting level theme color colour mode name codename prefix default preferred favorite branch
    editor shell
""")
ATTRIBUTES = SETTINGS | stems("""
    port version timeout limit owner lead database region url address host hostname domain email
    timezone zone language license licence manager framework format size length width deadline
    date time provider backend engine runner formatter linter directory folder path bucket schedule
    interval threshold budget price rate currency primary current style strategy policy channel
""")
DESCRIPTIONS = stems("""
    protected locked frozen broken slow fast stale old new ugly nice wrong fine good bad green
    deployable configurable deprecated important unique too very
""")
# Nouns after which a number tells which one is meant, not how many.
NUMBERED = stems("ticket issue pr bug step item task phase rule case error code rfc adr request")
ENVIRONMENTS = stems("""
    staging production development local locally test ci qa sandbox preview canary demo
    frontend backend mobile web desktop ios android windows linux macos legacy
""")
# Purposes that several tools usually serve side by side.
BROAD_PURPOSES = stems("""
    test lint monitor communication development debug documentation docs security tool script check
    observability analytics automation infrastructure frontend backend data design quality
""")
DURATIONS = stems("ms millisecond second sec minute hour day week month year")
UNITS = DURATIONS | stems("kb mb gb byte character char line space percent px column time")
_SPELT: dict[str, str] = {}  # the words of all groups, by their stems


def _groups(text: str) -> list[frozenset[str]]:
    _SPELT.update((grammar.stem(word), word) for word in text.replace(";", " ").split())
    return [stems(group) for group in text.split(";")]


def alternatives(said: frozenset[str]) -> str:
    """The words that the choices among these stems usually exclude, as "webpack" for "vite"."""
    groups = (group for group in EXCLUSIVE + RIVALS if group & said & CHOICES)
    return " ".join(sorted({_SPELT[other] for group in groups for other in group - said}))


# A project has one of each group, whatever the sentence says that it is for.
EXCLUSIVE = _groups("""
    npm pnpm yarn bun; pip poetry uv pipenv pdm conda; maven gradle; tabs spaces; single double;
    mit apache gpl agpl bsd mpl; main master trunk; squash rebase; dark light;
    snake_case camelcase pascalcase kebab-case; millimetres centimetres metres millimeters meters
    inches feet; cents dollars euros; utc local; british american; svn git mercurial;
    monday tuesday wednesday thursday friday saturday sunday; hourly daily nightly weekly monthly;
    enabled disabled; on off; true false; required optional; mandatory optional; public private;
    allowed forbidden banned; open closed; sync async synchronous asynchronous; manual automatic;
    short long; concise verbose detailed; brief detailed; stateless stateful; mutable immutable
""")
# One of each group usually excludes the others, but a project can have two.
RIVALS = _groups("""
    postgres mysql mariadb sqlite oracle cockroachdb mongodb dynamodb; redis memcached valkey;
    jest vitest mocha ava; pytest unittest nose; react vue svelte angular solid;
    django flask fastapi; express fastify koa; webpack vite rollup esbuild parcel;
    black ruff yapf; flake8 pylint ruff; eslint biome; prettier biome; mypy pyright;
    jenkins circleci travis buildkite github gitlab bitbucket; vim neovim emacs vscode zed helix;
    bash zsh fish; prisma drizzle typeorm sequelize; terraform pulumi cloudformation;
    kafka rabbitmq sqs nats; celery rq dramatiq; jira linear trello asana;
    cypress playwright selenium
""")
# For one purpose, one of each group excludes the others.
ALTERNATIVES = _groups("""
    postgres mysql mariadb sqlite mongodb dynamodb redis memcached valkey cassandra duckdb s3
    elasticsearch meilisearch kafka rabbitmq sqs nats; rest graphql grpc; json yaml toml xml csv;
    python go rust java kotlin ruby php javascript typescript swift scala elixir c++ c#;
    requests httpx aiohttp; axios fetch; nginx caddy traefik haproxy; docker podman;
    english german french spanish japanese chinese; tailwind bootstrap sass; bcrypt argon2 scrypt
""")
# A project may well have two of a group for one purpose, so only a word of change ends one.
PROVIDERS = _groups("""
    stripe paypal adyen braintree paddle klarna; sendgrid mailgun postmark ses resend;
    auth0 okta cognito clerk keycloak; datadog grafana prometheus; sentry rollbar bugsnag;
    openai anthropic cohere gemini mistral; google github gitlab apple facebook microsoft;
    aws gcp azure heroku fly fly.io render vercel netlify railway hetzner digitalocean
""")
ALTERNATIVES += PROVIDERS
PRODUCTS = RIVALS + ALTERNATIVES
GROUPS = EXCLUSIVE + PRODUCTS
GROUPED = frozenset[str]().union(*GROUPS)
# The words of all groups, but for those that mostly mean something else.
CHOICES = GROUPED - stems("go main short brief concise on off open")

# Words that say nothing about what a rule asks for.
EMPTY_IN_RULES = stems("""
    use prefer want like need remember here ever any anything everything every each new make go
    keep let's let i'd we're we've d re ve ll m t be me or that stick instead project repository
    codebase rather rule convention decided decision agreed switch move migrate now more add put
    write include get also them stuff thing code sure there than then too first so way manage
""")
_SYNONYMS_TEXT = """
    short brief concise terse; answer reply response respond; dependency package library dep deps;
    test spec suite; message subject msg; character char; run execute; lint linter;
    type typing annotation hint annotate; folder directory dir; delete remove; function method;
    install installation; ask check confirm; main master; document docs; format formatter;
    timestamp datetime time date; edit modify change touch; directly straight; store save;
    big large; secret credential; environment env; variable var; exception error; manually hand;
    under below within maximum; uppercase capitalise capitalize; british uk; american us
"""
SYNONYMS = {
    grammar.stem(word): grammar.stem(group[0])
    for group in map(str.split, _SYNONYMS_TEXT.split(";"))
    for word in group
}
