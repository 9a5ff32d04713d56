import click

from hitherto.cli import common
from hitherto.mcp_server import stdio


@click.command("serve")
@click.option("--http", is_flag=True, help="Serve on loopback, with a token, instead of stdio.")
@click.option("--port", type=click.IntRange(0, 65535), default=7437, help="0 picks a free one.")
@common.project_option
@common.json_option
def command(http: bool, port: int, project: str | None, as_json: bool) -> None:
    """Serve memory to an MCP client.

    Example: hitherto serve --http --port 7437
    """
    if not http:
        stdio.main(project)
        return
    from hitherto.mcp_server import bearer, tools  # the SDK is too slow an import for --help
    from hitherto.system import loopback

    server = tools.build(project, in_session=False)
    listener, token = loopback.listen(port), bearer.token()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    if as_json:
        common.print_json({"url": url, "token": token})
    else:
        click.echo(f"Serving {url}\nAuthorization: Bearer {token}")
    loopback.serve(bearer.app(server, token), listener)
