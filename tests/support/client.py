"""Running the real Claude Code client against a scripted model, with no network but loopback."""

import json
import subprocess
import sys

from tests.support.shared import ROOT, SHARED, require

_DRIVER = """
import json, sys
sys.path.insert(0, sys.argv[1])
from hoststub import run_claude
run = run_claude(**json.load(sys.stdin))
json.dump(vars(run), sys.stdout)
"""


def tool(name, /, **arguments):
    return {"name": name, "input": arguments}


def claude(machine, folder, prompt, script=(), args=(), env=None):
    """Run one session, and return each request that the model received as JSON text."""
    offline = require(SHARED / "tools/offline.sh", "needs the scripted model in ../shared")
    binaries = (ROOT / ".clients/node_modules/@anthropic-ai").glob("claude-code-linux-*/claude")
    binary = require(min(binaries, default=None), "needs the client that .ci/run installs")
    call = {"client": binary, "home": machine.home, "cwd": folder, "prompt": prompt}
    done = subprocess.run(
        [offline, sys.executable, "-c", _DRIVER, SHARED / "tools"],
        input=json.dumps(call | {"script": script, "args": args, "env": env}, default=str),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    run = json.loads(done.stdout)
    assert run["returncode"] == 0, run["stdout"] + run["stderr"]
    return [json.dumps(request, ensure_ascii=False) for request in run["requests"]]
