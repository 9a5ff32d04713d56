"""The routes, and what every page has around it."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from hitherto import templates
from hitherto.api import access
from hitherto.dashboard import actions, pages
from hitherto.dashboard.guard import Guard
from hitherto.dashboard.pages import Visit
from hitherto.errors import HithertoError
from hitherto.store import Store, episodes, projects

FORM_LIMIT = 1 << 20
PAGES: dict[str, Callable[[Visit], dict[str, object]]] = {
    "/": pages.overview,
    "/search": pages.search,
    "/sessions": pages.sessions,
    "/sessions/{number:int}": pages.session,
    "/memories": pages.memories,
    "/memories/{ref}": pages.memory,
    "/review": pages.review,
    "/insights": pages.insights,
    "/audit": pages.audit,
}


def build(port: int, token: str, folder: str, is_demo: bool = False) -> Starlette:
    """The dashboard's application, which opens on the project in ``folder``."""
    routes = [
        *(Route(path, _page(view)) for path, view in PAGES.items()),
        Route("/episodes/{ref}", _episode),
        Route("/memories/{ref}/{action}", _action, methods=["POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Guard, port, token)],
        exception_handlers={HithertoError: _problem, 404: _problem},
    )
    app.state.folder, app.state.is_demo = folder, is_demo
    return app


def _page(view: Callable[[Visit], dict[str, object]]) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        with access.opened() as db:
            visit = _visit(request, db)
            return _render(view.__name__, visit, view(visit))

    return respond


def _episode(request: Request) -> Response:
    ref = request.path_params["ref"]
    with access.connected() as db:
        if not (episode := episodes.by_ref(db, ref)):
            raise HithertoError(
                "That episode is not here. It was purged, or is on another machine."
            )
        page = episodes.position(db, episode) // pages.EPISODES
    return RedirectResponse(f"/sessions/{episode.session_id}?page={page}#{ref}", 303)


async def _action(request: Request) -> Response:
    body = b""
    async for part in request.stream():
        if len(body := body + part) > FORM_LIMIT:
            raise HithertoError("The text is past the limit of 256 KB. Shorten it.")
    form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
    ref, action = request.path_params["ref"], request.path_params["action"]
    page = await run_in_threadpool(actions.carry_out, action, ref, form, request.app.state.folder)
    return RedirectResponse(
        f"{page}?{urlencode({'project': form.get('project', ''), 'done': action})}", 303
    )


def _problem(request: Request, error: Exception) -> Response:
    """The error page. It does not use the store, which may be the problem."""
    is_expected = isinstance(error, HithertoError)
    message = str(error) if is_expected else "There is no such page."
    text = templates.render("dashboard/problem.html", message=message)
    return HTMLResponse(text, 400 if is_expected and request.method == "POST" else 404)


def _visit(request: Request, db: Store) -> Visit:
    asked, state = dict(request.query_params) | request.path_params, request.app.state
    known, key = projects.by_activity(db), asked.get("project")
    here = 0 if key else access.project_id(db, state.folder)
    project = next((p for p in known if key == p.key or here == p.id), known[0] if known else None)
    return Visit(db, known, project, asked, state.is_demo)


def _render(name: str, visit: Visit, values: dict[str, object]) -> Response:
    def url(path: str, **query: object) -> str:
        given = {"project": visit.project and visit.project.key} | query
        return f"{path}?{urlencode({name: value for name, value in given.items() if value})}"

    frame = {
        "here": name,
        "url": url,
        "visit": visit,
        "projects": visit.projects,
        "notice": actions.NOTICES.get(visit.asked.get("done", ""), ""),
    }
    return HTMLResponse(templates.render(f"dashboard/{name}.html", **frame, **values))
