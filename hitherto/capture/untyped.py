"""How the messages begin that Claude Code sends in the user's name. Hooks import this too."""

OPENINGS = (
    "<local-command-",
    "<bash-",
    "<task-notification>",
    "<agent-notification>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Operation stopped by hook",
    "Stop hook feedback",
    "Caveat: The messages below",
)
