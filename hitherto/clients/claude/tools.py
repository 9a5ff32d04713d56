"""Claude Code's tools, as calls."""

from hitherto.clients import SHELLS
from hitherto.clients.lines import Json
from hitherto.model import Action, Detail
from hitherto.redact import Found
from hitherto.work import calls
from hitherto.work.calls import Call

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("Read", "TaskOutput"), "read"),
    **dict.fromkeys(("Grep", "Glob", "LS", "ToolSearch"), "search"),
}
_OTHERS = """
    Agent AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree
    ExitPlanMode ExitWorktree KillBash KillShell ListMcpResourcesTool LSP Monitor NotebookRead
    ReadMcpResourceTool ScheduleWakeup SendMessage Skill SlashCommand StructuredOutput Task
    TaskCreate TaskGet TaskList TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite
    WebFetch WebSearch Workflow
"""
_KNOWN = {*SHELLS, *_EDITORS, *_ACTIONS, *_OTHERS.split()}
_OURS_AS_A_PLUGIN = "mcp__plugin_hitherto_hitherto__"


def is_known(tool: str) -> bool:
    return tool in _KNOWN or tool.startswith("mcp__")


def call(tool: str, given: Json, secrets: Found, folder: str) -> Call | None:
    path = str(given.get("file_path") or given.get("notebook_path") or "")
    if tool in SHELLS:
        purpose = str(given.get("description") or "")
        return calls.run(str(given.get("command", "")), purpose, secrets, folder)
    if tool in _EDITORS:
        changes = [
            (
                str(e.get("old_string", "")),
                str(e.get("new_string") or e.get("content") or e.get("new_source") or ""),
            )
            for e in given.get("edits") or [given]
        ]
        return calls.edit("write" if tool == "Write" else "edit", path, changes, secrets)
    if tool == "TodoWrite":
        items = [todo for todo in given.get("todos", []) if isinstance(todo, dict)]
        return calls.todos([(str(todo.get("status")), str(todo.get("content"))) for todo in items])
    if tool == "TaskCreate":
        text = f"{given.get('subject', '')}\n{given.get('description', '')}".strip()
        return Call("todo", "", text, Detail(subject=text.partition("\n")[0]))
    if tool == "TaskUpdate":
        number, status = str(given.get("taskId")), given.get("status", "")
        ended = Detail(todo=number if status in ("completed", "deleted") else "")
        return Call("todo", "", f"{number} {status}".strip(), ended)
    if tool == "ExitPlanMode":
        return Call("", text=str(given.get("plan", ""))) if given.get("plan") else Call("other")
    name = tool.replace(_OURS_AS_A_PLUGIN, "mcp__hitherto__")
    return calls.other(_ACTIONS.get(tool, "other"), name, path, given)
