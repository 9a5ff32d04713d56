import click

from hitherto.api import access
from hitherto.cli import common
from hitherto.privacy import policy


@click.command("serve")
@click.option("--http", is_flag=True, help="Serve on loopback, with a token, instead of stdio.")
@click.option("--port", type=click.IntRange(0, 65535), default=7437, help="0 picks a free one.")
@common.project_option
@common.json_option
def command(http: bool, port: int, project: str | None, as_json: bool) -> None:
    """Serve memory to an MCP client.

    Example: hitherto serve --http --port 7437
    """
    from hitherto.mcp_server import bearer, tools  # the SDK is too slow an import for --help
    from hitherto.system import loopback

    if policy.is_off() and (session := access.caller().session):
        policy.keep_out(session)  # in case no hook runs
    server = tools.build(project, in_session=not http)
    if not http:
        try:
            server.run()
        except* BrokenPipeError:
            pass  # the client has gone
        return
    listener, token = loopback.listen(port), bearer.token()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    if as_json:
        common.print_json({"url": url, "token": token})
    else:
        click.echo(f"Serving {url}\nAuthorization: Bearer {token}")
    loopback.serve(bearer.app(server, token), listener)
