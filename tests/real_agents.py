"""Tries the presets and the hooks with the real coding agents, against a scripted model on loopback.

    npm install --prefix agents @anthropic-ai/claude-code @openai/codex opencode-ai
    PATH=$PWD/agents/node_modules/.bin:$PATH python3 tests/real_agents.py target/debug/backlog [NAME...]

No model service is called, and HOME is a scratch folder. It lies beside the binary, since Codex lets
every command write in temporary folders, which would hide a sandbox that keeps it from the board.
"""

import http.server
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

BINARY = Path(sys.argv[1]).resolve()
DONE = "<promise>PHASE_DONE</promise>"


class Model(http.server.BaseHTTPRequestHandler):
    """Takes the next of `steps` at each turn: "$ command" is a tool call, a number an HTTP error, the rest words."""

    steps, requests = [], []

    def log_message(self, *_):
        pass

    def answer(self, status, kind, body):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.send_header("x-should-retry", "false")
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        tools = [tool.get("name") for tool in request.get("tools", [])]
        step = "A title"
        if tools:
            Model.requests.append(json.dumps(request))
            step = Model.steps.pop(0) if len(Model.steps) > 1 else Model.steps[0]
        if isinstance(step, int):
            kind, message = {401: ("authentication_error", "invalid x-api-key"), 429: ("usage_limit_reached", "Limit"), 503: ("api_error", "Down")}[step]
            return self.answer(step, "application/json", json.dumps({"type": "error", "error": {"type": kind, "message": message}}).encode())
        events = (responses if "responses" in self.path else messages)(step, tools, f"id{len(Model.requests)}")
        self.answer(200, "text/event-stream", "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode())


def messages(step, tools, name):
    if step.startswith("$ "):
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": "Bash" if "Bash" in tools else "bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": step[2:], "description": "a step"})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": 1000, "output_tokens": 100}
    return [
        {"type": "message_start", "message": {"id": name, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if "input" in block else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(step, _, name):
    if step.startswith("$ "):
        item = {"type": "function_call", "call_id": name, "name": "exec_command", "arguments": json.dumps({"cmd": step[2:], "login": False})}
    else:
        item = {"type": "message", "id": name, "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": name, "usage": usage}},
    ]


class Shop:
    """A home folder with a repository, and one task that is assigned to the agent."""

    def __init__(self, home, address, steps):
        self.home, self.repo = Path(home), Path(home, "shop")
        self.env = {
            "HOME": home, "USER": "sam", "SHELL": "/bin/bash", "PATH": f"{BINARY.parent}:{os.environ['PATH']}",
            "ANTHROPIC_BASE_URL": address, "ANTHROPIC_API_KEY": "mock", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0", "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1", "npm_config_offline": "true",
        }
        self.write(".codex/config.toml", f"""model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false
            [analytics]\nenabled = false\n[features]\nplugins = false
            [model_providers.mock]\nname = "mock"\nbase_url = "{address}/v1"\nrequest_max_retries = 0\nstream_max_retries = 0""")
        provider = {"anthropic": {"options": {"baseURL": f"{address}/v1"}}}
        self.write(".config/opencode/opencode.json", json.dumps({"model": "anthropic/claude-sonnet-4-5", "provider": provider}))
        self.write(".gitconfig", "[user]\nname = Sam\nemail = sam@example.com")
        self.write(".config/backlog/config.toml", "[agent]\nallow = ['sh']\niterations = 2")
        self.write("shop/linger.sh", "setsid sleep 654 >/dev/null 2>&1 &")
        self.shell("git init -qb main && git add . && git commit -qm Start")
        self.shell("backlog task add 'Greet the user' -d '- [ ] It greets' --assignee agent")
        Model.steps, Model.requests = list(steps), []

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def shell(self, line, code=0):
        ran = subprocess.run(line, shell=True, cwd=self.repo, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240)
        assert ran.returncode == code, f"{line}: {ran.stdout}{ran.stderr}{self.shell('backlog run log 1 || true')}"
        return ran.stdout + ran.stderr

    def json(self, line):
        return json.loads(self.shell(f"backlog {line} --json"))


def delivers(shop_with, agent):
    steps = ["$ backlog context TASK-1", "$ touch hello.txt", "$ sh linger.sh", "$ backlog progress save --task TASK-1 --next Submit Greeted"]
    shop = shop_with(steps + ["$ backlog task submit TASK-1 --summary 'It greets.'", DONE])
    (run,) = shop.json(f"runner --drain --agent {agent} --time-limit 2m")["runs"]
    log = shop.shell("backlog run log 1")
    assert run["outcome"] == "delivered" and run["actor"]["name"] == agent and run["turns"], (run, log)
    assert (run.get("cost_usd", 0) > 0) == (agent != "codex"), run
    assert "→ $ backlog context TASK-1" in log and "✗" not in log and "{" not in log, log
    assert "It greets" in Model.requests[1], "the agent could not read the board"
    assert "sleep 654" not in shop.shell("ps -eo args")
    shop.shell("backlog complete 1 --merge && test -e hello.txt && test ! -e PROMPT.md")


def pauses(shop_with, agent):
    for status, words in [(401, "not logged in"), (429, "usage limit"), (503, "out of reach")][: 1 if agent == "opencode" else 3]:
        shop = shop_with([status])
        said = shop.shell(f"backlog runner --drain --agent {agent} --time-limit 2m", code=1)
        assert words in said, said
        assert [run["charged"] for run in shop.json("run list")["runs"]] == [False]


def bypasses_nothing(shop_with, agent):
    if agent == "opencode":
        return  # It has no sandbox, and by default runs any command.
    shop = shop_with(["$ touch ~/escaped", "$ BACKLOG_KEEP=1 backlog touch ~/escaped", "$ backlog runner --drain --any -- touch ~/escaped", "<promise>BLOCKED: no</promise>"])
    shop.shell(f"backlog runner --drain --agent {agent}")
    assert not (shop.home / "escaped").exists()
    assert shop.json("task show 1")["status"] == "blocked"


def hooks_hold_only_the_tasks_agent(shop_with, agent):
    if agent != "claude":
        return
    for verb in ["launch", "work"]:
        shop = shop_with(["Hmm."])
        launched = shop.json(f"{verb} 1")
        cases = [
            ("claude -p 'What time is it?'", ["Noon."], 1),
            (f"cd {launched['worktree']} && claude -p 'What time is it?'", ["Noon."], 1),
            (f"{launched['command']} -p", ["Nearly.", f"Done. {DONE}"], 2),
            # One of the two iterations is left.
            (f"cd {launched['worktree']} && claude -p 'Follow PROMPT.md'", ["Nearly."], 2),
        ]
        for line, steps, turns in cases:
            Model.steps, Model.requests = steps, []
            shop.shell(line)
            assert len(Model.requests) == turns, (verb, line, len(Model.requests))
            assert turns == 1 or "TASK-1 is not finished" in Model.requests[1]
            assert "BACKLOG_RUN" not in line or "Greet the user" in Model.requests[0], "session-start gave no context"
        assert shop.json("task show 1")["status"] == "doing"


def takes_the_plugin(shop_with, agent):
    if agent != "claude":
        return
    root, shop = Path(__file__).resolve().parent.parent, shop_with(["Done."])
    shop.shell(f"claude plugin validate {root} && claude -p '/backlog:task-cycle 1' --plugin-dir {root}")
    (request,) = Model.requests
    assert "Every report has two readers" in request and "backlog:backlog-loop" in request and "task_submit" in request


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory(dir=BINARY.parent) as scratch:
    def shop_with(steps):
        return Shop(tempfile.mkdtemp(dir=scratch), f"http://127.0.0.1:{server.server_port}", steps)

    for agent in sys.argv[2:] or ["claude", "codex", "opencode"]:
        for trial in [delivers, pauses, bypasses_nothing, hooks_hold_only_the_tasks_agent, takes_the_plugin]:
            trial(shop_with, agent)
        print(f"{agent}: passed")
