"""The invented history of tidepool, a service that warns a harbour town of floods."""

import os
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from hitherto import clients, clock
from hitherto.api import import_, remember
from hitherto.api.access import Caller
from hitherto.clients.claude.script import Transcript

TESTS = "uv run pytest"
NO_DATABASE = (
    "E   psycopg.OperationalError: connection to localhost port 5432 failed: Connection refused"
)
TASK = "The tide curve lags behind the water. Poll the harbour gauge's logger more often."
SCHEMA = "db/readings.sql"
PHONE = "The harbour master's private number is 555 0142"

# Days ago, the hour, what was asked, the file, and the commit.
_ROUTINE = (
    (25, 14, "draw the tide curve for the next two days", "web/curve.ts", "Draw the tide curve"),
    (22, 9, "add the estuary gauge as a second station", "gauges/poll.py", "Add the estuary gauge"),
    (22, 15, "show high and low water in a table", "web/table.ts", "List high and low water"),
    (19, 11, "index readings by station and time", "db/readings.sql", "Index the readings"),
    (15, 10, "ignore readings from a frozen float", "gauges/clean.py", "Ignore flat readings"),
    (15, 16, "write the guide for new volunteers", "docs/guide.md", "Add the volunteers' guide"),
    (12, 9, "make the tide curve readable on a phone", "web/curve.ts", "Fit the curve to phones"),
    (8, 11, "take wind into the forecast", "forecast/wind.py", "Correct for onshore wind"),
    (8, 14, "take air pressure into the forecast", "forecast/air.py", "Correct for low pressure"),
    (5, 10, "keep a year of readings, then averages", "db/readings.sql", "Thin out old readings"),
)


class Story:
    def __init__(self, folder: Path) -> None:
        self.folder, self.today = folder, clock.local(clock.now())

    def session(self, days_ago: int, hour: int, branch: str = "main") -> Transcript:
        start = (self.today - timedelta(days=days_ago)).replace(hour=hour, minute=35)
        projects = Path(clients.get(clients.USUAL).home("projects"))
        return Transcript(projects, self.folder, branch=branch, at=start.isoformat(), pace=110)

    def remember(self, session: Transcript, text: str, **options: Any) -> None:
        """As the model would, at that point of the session."""
        moment: datetime = session.clock[0]
        os.environ["HITHERTO_NOW"] = moment.isoformat()
        item = {"text": text, "kind": "decision"} | options
        import_.import_history()
        remember.remember_one(item, self.folder, Caller(clients.USUAL, session.id, "model"))
        os.environ["HITHERTO_NOW"] = self.today.isoformat()


def tell(folder: Path) -> None:
    story = Story(folder)
    for part in (_units, _polling, _schema, _cache, _pool, _database_is_down, _surge):
        part(story)
    for number, (days_ago, hour, task, path, subject) in enumerate(_ROUTINE):
        session = story.session(days_ago, hour).user(task).edit(path, f"# {subject}").bash(TESTS)
        session.commit(f"{0x4B1C2E7 + number * 0xE3779B:x}", subject).reply(
            f"Done: {subject.lower()}."
        )
    import_.import_history()


def _units(story: Story) -> None:
    session = story.session(27, 9).user("The gauges report in feet and metres. Pick one unit.")
    session.reply(
        "I suggest whole millimetres: they add up exactly, and both gauges convert cleanly."
    )
    session.user("Agreed. Always run the tests before you commit.")
    session.edit("gauges/units.py", "height_mm = round(metres * 1000)").bash(TESTS)
    session.commit("1d0f3a8", "Store heights in millimetres").reply(
        "Heights are now in `height_mm`."
    )
    why = "Why: floats drifted when readings in feet and metres were summed."
    story.remember(session, f"Store heights in millimetres, in `height_mm`\n\n{why}", pin=True)
    story.remember(session, "The flood mark is 4,200 mm", kind="project", key="flood-mark")
    story.remember(session, PHONE, kind="reference")


def _polling(story: Story) -> None:
    session = story.session(26, 10).user("poll the harbour gauge for the water level")
    session.reply("I would ask its logger once a minute. Shall I?")
    session.user("No, never more than once in ten minutes, or the logger locks us out for an hour.")
    session.edit("gauges/poll.py", "INTERVAL = 600").bash(TESTS)
    session.commit("2c7d91b", "Poll the harbour gauge")
    session.reply("The logger is asked every ten minutes, and never more often.")


def _schema(story: Story) -> None:
    session = story.session(24, 11).user("The council's own reports read our readings table.")
    rule = f"Only add columns in {SCHEMA}, since the council's reports read that table"
    story.remember(session.reply("Noted."), rule, kind="reference")


def _cache(story: Story) -> None:
    session = story.session(21, 10).user("forecasts take four seconds, can we cache them?")
    session.edit("forecast/cache.py", "cache = Redis()").bash(TESTS)
    session.commit("77be215", "Cache forecasts in Redis").reply("Forecasts now come from Redis.")
    story.remember(session, "We use Redis for the forecast cache")
    session.user("The readings are in MySQL, I believe.").reply("Noted.")
    story.remember(session, "We use MySQL", kind="project")

    session = story.session(9, 15).user("Redis lost the cache in the power cut. Get rid of it.")
    session.edit("forecast/cache.py", "cache = SqliteCache(path)").bash(TESTS)
    session.commit("c41a9d0", "Keep the forecast cache in SQLite")
    session.reply(
        "The cache is a SQLite file now, so it outlasts a power cut, which Redis did not."
    )
    story.remember(session, "We use SQLite for the forecast cache instead of Redis")
    session.user("Are the readings still in Postgres?").reply("Yes, only the cache moved.")
    story.remember(session, "We use Postgres", kind="project")


def _pool(story: Story) -> None:
    session = story.session(18, 14).user("idle database connections keep timing out overnight")
    session.edit("db/engine.py", "pool_recycle=30").commit("9e52b6f", "Recycle idle connections")
    session.reply("Connections are now renewed every thirty seconds.")
    story.remember(session, "Set pool_recycle to 30 seconds")

    session = story.session(16, 9).user(
        "The import crashed with TimeoutError: pool_recycle closed it"
    )
    session.bash("git revert 9e52b6f", '[main 0ac7e44] Revert "Recycle idle connections"')
    session.reply("Reverted: the nightly import holds one connection for several minutes.")


def _database_is_down(story: Story) -> None:
    for days_ago, sha, task, rule in (
        (20, "5fd8a13", "Fill gaps in the readings", "Run the tests before every commit."),
        (13, "b3c60e9", "Export readings as CSV", "Never put emoji in commit messages."),
        (6, "e2974cd", "Flag a gauge that has gone silent", ""),
    ):
        session = story.session(days_ago, 11).user(f"{task}. {rule}")
        session.edit("gauges/readings.py", f"# {task}").bash(TESTS, NO_DATABASE, error=True)
        session.bash("docker compose up -d db").bash(TESTS).commit(sha, task)
        session.reply("The tests pass, now that the database is running.")


def _surge(story: Story) -> None:
    session = story.session(2, 14, "surge").user("work out the surge from the last three readings")
    session.edit("forecast/surge.py", "surge = observed - predicted").bash(TESTS)
    session.commit("6b18f02", "Measure the surge").user("The new sea wall is 4,350 mm high.")
    session.reply("The surge is measured, and I have noted the new mark.")
    story.remember(session, "The flood mark is 4,350 mm", kind="project", key="flood-mark")

    session = story.session(1, 17, "surge")
    session.user("send an alert when the forecast passes the flood mark")
    session.edit("alerts/thresholds.py", "if forecast > mark: alert()").bash(TESTS)
    session.commit("3fa9c1e", "Add surge thresholds").edit("alerts/sms.py", "def send(text):")
    session.bash(TESTS, "FAILED tests/test_sms.py::test_quiet_hours", error=True)
    session.reply("Alerts go out by SMS, but one test fails. Should night alerts wait until 06:00?")
