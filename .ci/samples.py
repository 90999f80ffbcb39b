"""Imports real exports, and checks that each record is accounted for. usage: samples.py BINARY FOLDER"""
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The file, its tasks, and its links that lead nowhere.
SAMPLES = [("samples/beads/issues.jsonl", 704, 30), ("compat/go-backlog.db", 15, 0)]

binary, folder = (Path(argument).resolve() for argument in sys.argv[1:])
for name, tasks, dangling in SAMPLES:
    with tempfile.TemporaryDirectory() as home:
        def backlog(*args):
            ran = subprocess.run([binary, *args, "--json"], cwd=home, env={"HOME": home}, stdout=subprocess.PIPE, check=True)
            return json.loads(ran.stdout)

        sample = shutil.copyfile(folder / name, Path(home, Path(name).name))
        report = backlog("import", sample)
        found = (report["Tasks"], len(report["DanglingLinks"]), report["Errors"], backlog("doctor", "check")["tasks"])
        assert found == (tasks, dangling, [], tasks), (name, found)
        assert backlog("import", sample)["Tasks"] == 0, f"{name} imports twice"
    print(f"{name}: {tasks} tasks")
