"""What a check finds: a state, and a line that gives the cure if one is needed."""

from typing import Literal

State = Literal["ok", "warn", "fail"]
Health = tuple[State, str]
