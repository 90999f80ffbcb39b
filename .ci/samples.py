"""Imports real exports, and checks that each record is accounted for. usage: samples.py BINARY FOLDER"""
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The file, its tasks, and its links that lead nowhere.
SAMPLES = [
    ("samples/backlog-md", 674, 6),
    ("samples/beads/issues.jsonl", 704, 30),
    ("samples/jira/Jira.csv", 22, 0),
    ("samples/linear/export.csv", 28, 0),
    ("samples/github/issues.json", 13, 0),
    ("compat/go-backlog.db", 15, 0),
]

binary, folder = (Path(argument).resolve() for argument in sys.argv[1:])
for name, tasks, dangling in SAMPLES:
    with tempfile.TemporaryDirectory() as home:
        def backlog(*args):
            ran = subprocess.run([binary, *args, "--json"], cwd=home, env={"HOME": home}, stdout=subprocess.PIPE, check=True)
            return json.loads(ran.stdout)

        # SQLite needs to write beside a database, even to read it.
        sample = shutil.copyfile(folder / name, Path(home, "copy.db")) if name.endswith(".db") else folder / name
        report = backlog("import", sample)
        found = (report["Tasks"], len(report["DanglingLinks"]), report["Errors"], backlog("doctor", "check")["tasks"])
        assert found == (tasks, dangling, [], tasks), (name, found)
        again = backlog("import", sample)
        assert (again["Tasks"], again["Updated"]) == (0, 0), f"{name} imports twice"
    print(f"{name}: {tasks} tasks")
