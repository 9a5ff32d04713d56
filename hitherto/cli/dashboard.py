import secrets
import threading
import webbrowser

import click

from hitherto.api import access
from hitherto.cli import common


@click.command("dashboard")
@common.serving_options
@common.project_option
@common.json_option
def command(port: int, no_browser: bool, project: str | None, as_json: bool) -> None:
    """See and correct your memory in a browser.

    Example: hitherto dashboard --port 7438 --no-browser
    """
    access.leave_session()
    with access.connected() as db:
        folder = access.checkout(db, project).folder
    serve(folder, port, no_browser, {} if as_json else None)


def serve(
    folder: str,
    port: int,
    no_browser: bool,
    report: dict[str, object] | None,
    is_demo: bool = False,
) -> None:
    """Serve the dashboard. With a ``report``, print the address as a part of that, in JSON."""
    from hitherto.dashboard import app
    from hitherto.system import loopback

    listener, token = loopback.listen(port), secrets.token_urlsafe(24)
    port = listener.getsockname()[1]
    url = f"http://127.0.0.1:{port}/?token={token}"
    if report is None:
        click.echo(f"{url}\nOnly this address gets in. Ctrl-C stops it.")
    else:
        common.print_json(report | {"url": url})
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    loopback.serve(app.build(port, token, folder, is_demo), listener)
