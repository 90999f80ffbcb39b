"""Paints the pictures and the animation in this folder from the real program. usage: make.py BINARY"""
import contextlib
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
from shoot import DARK, LIGHT, Screen

HERE = Path(__file__).parent
BINARY = str(Path(sys.argv[1]).resolve())


@contextlib.contextmanager
def demo(columns, rows):
    """The demo board, and a function that writes to it as an agent."""
    with tempfile.TemporaryDirectory() as home:
        environment = ["env", "-i", f"HOME={home}", f"TMPDIR={home}", "USER=sam", "TERM=xterm-256color", "LANG=C.UTF-8"]
        screen = Screen(f"{home}/tmux", shlex.join([*environment, BINARY, "demo"]), columns, rows)
        try:
            screen.wait_for("? help")
            database = next(Path(home).glob("backlog-demo-*/backlog.db"))
            yield screen, lambda *args: subprocess.run([*environment, BINARY, *args, "--db", database, "--as", "ai:claude"], check=True, capture_output=True)
        finally:
            screen.close()


def picture(name, size, keys, shows, palette=DARK):
    with demo(*size) as (screen, _):
        screen.press(*keys)
        screen.wait_for(shows)
        screen.picture(palette).quantize(128).save(HERE / name, optimize=True)


def run(name):
    """A scripted agent at work on the demo board."""
    say = lambda text: {"type": "text", "text": text}
    use = lambda tool, **arguments: {"type": "tool_use", "name": tool, "input": arguments}
    steps = [
        use("Bash", command="backlog context $BACKLOG_TASK"), say("I will start with a test that shows the fault."),
        use("Read", file_path="src/orders.rs"), use("Edit", file_path="tests/orders.rs"), use("Bash", command="cargo test orders"),
        {"type": "tool_result", "is_error": True, "content": "1 failed: expected 2 orders, found 3"},
        say("It fails as the task describes. Now the fix."), use("Edit", file_path="src/orders.rs"), use("Bash", command="cargo test"),
    ]
    lines = "\n".join(json.dumps({"type": "assistant", "message": {"content": [step]}}) for step in steps)
    with demo(160, 30) as (screen, agent):
        home = Path(agent("project", "current", "--json").args[2].removeprefix("HOME="))
        subprocess.run("git init -qb main && git -c user.name=Sam -c user.email=sam@example.com commit -qm Start --allow-empty", shell=True, cwd=home, check=True)
        agent("project", "update", "orchard", "--repo-path", home)
        (home / "claude").write_text(f"#!/bin/sh\ncat <<'END'\n{lines}\nEND\nexec sleep 60")
        (home / "claude").chmod(0o755)
        screen.press("a")
        start = agent("version").args
        runner = subprocess.Popen([*start[:start.index("version")], "runner", *start[-4:], "--", home / "claude"], stdout=subprocess.DEVNULL, cwd=home)
        try:
            screen.wait_for("$ cargo test")
            screen.press("Enter", "Tab", "Tab")
            time.sleep(6)
            screen.picture().quantize(128).save(HERE / name, optimize=True)
        finally:
            runner.terminate()
            runner.wait()


def animation(name):
    frames = []
    with demo(124, 30) as (screen, agent):
        def hold(seconds, *keys):
            screen.press(*keys)
            time.sleep(0.2)
            frames.append((screen.picture(), seconds * 1000))

        def write(text):
            for character in text:
                hold(0.07, character)

        hold(1.5)
        hold(0.5, "n")
        write("Fix the VAT on gift boxes p1 label:pay")
        hold(0.9, "Tab")
        hold(1.4, "Enter")
        agent("task", "next", "--claim")
        hold(1.6)
        hold(0.4, "/")
        write("deliv")
        hold(0.9, "Enter")
        hold(0.4, "Space")
        hold(0.6, "Space")
        hold(0.8, "@")
        write("agent")
        hold(1.4, "Enter")
        hold(0.6, "Escape")
        hold(0.8, "Escape")
        hold(0.4, "l", "g")
        hold(1.8, "Enter")
        hold(1.6, "Tab")
        hold(2.5, "Tab", "d")
    images, durations = zip(*frames)
    images[0].save(HERE / name, save_all=True, append_images=images[1:], duration=durations, loop=0, optimize=True)


picture("task.png", (160, 36), ["l", "Enter"], "Acceptance criteria")
picture("walk.png", (136, 24), ["t", "p"], "▄")
picture("board.png", (130, 32), [], "Blocked")
picture("plans.png", (90, 18), ["l", "Enter", "Tab", "Tab", "Space", "j", "j"], "changes from v1 to v3")
picture("insights.png", (100, 30), ["I"], "Flow by day", LIGHT)
animation("triage.gif")
run("run.png")
