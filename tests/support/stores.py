"""Comparing two stores."""

_OF_EPISODES = """
    FROM episodes e JOIN sessions s ON s.id = session_id {}
    ORDER BY s.name, actor = 'subagent', e.id
"""
_QUERIES = {
    "sessions": """
        SELECT s.name, client, p.name, s.folder, scripted, started, ended, branch, title,
            custom_title, pull_request, interrupted, substance, digest
        FROM sessions s JOIN projects p ON p.id = s.project_id ORDER BY s.name
    """,
    "episodes": """
        SELECT s.name, ref, record_id, time, kind, actor, via, outcome, retired, words, e.branch,
            path, text, output, action, json(detail)
    """
    + _OF_EPISODES.format(""),
    "search": "SELECT ref, focus, context"
    + _OF_EPISODES.format("JOIN search ON search.rowid = e.id"),
    "commits": "SELECT ref, sha, subject"
    + _OF_EPISODES.format("JOIN commits ON episode_id = e.id"),
    "touches": "SELECT ref, t.path" + _OF_EPISODES.format("JOIN touches t ON episode_id = e.id"),
    "cures": "SELECT ref, signature, text FROM cures ORDER BY 1, 2",
    "indexed": "SELECT count(*) FROM search WHERE rowid >> 32",
}


def contents(machine):
    """All that the store has made of transcripts, in its order but without its ids."""
    return {name: machine.sql(query) for name, query in _QUERIES.items()}
