"""Lists and calls every tool with the official Python MCP client. usage: mcp_client.py BINARY"""
import asyncio
import json
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters


async def exercise(client, home):
    tools = {tool.name for tool in (await client.list_tools()).tools}
    called = set()

    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, (tool, result.content)
        assert json.loads(result.content[0].text) == result.structured_content, tool
        called.add(tool)
        return result.structured_content

    task = await call("task_create", title="Fix login", description="- It works", type="bug", priority=1, labels=["auth"])
    ref = task["ref"]
    assert task["actor"]["kind"] == "ai" and task["actor"]["name"], task
    assert len((await call("project_list"))["projects"]) == 1
    assert (await call("task_update", id=ref, title="Fix idle login", if_rev=1))["rev"] == 2
    assert (await call("task_list", search="idle"))["total"] == 1
    assert (await call("task_next", claim=True))["task"]["holder"] == task["actor"]

    plan = await call("plan_add", task_id=ref, title="Steps", body="Reproduce")
    await call("plan_update", plan_id=plan["id"], title="Steps", body="Reproduce, then fix")
    assert len((await call("plan_history", plan_id=plan["id"]))["versions"]) == 2
    assert (await call("comment_add", task_id=ref, body="**Dev** Fixed"))["role"] == "dev"
    Path(home, "log.txt").write_text("ok")
    assert (await call("attachment_add", task_id=ref, path=f"{home}/log.txt"))["size"] == 2

    await call("memory_add", body="Sessions live in Redis", tags="arch")
    assert len((await call("memory_list", tag="arch"))["entries"]) == 1
    doc = await call("doc_add", title="Runbook", body="one")
    await call("doc_update", id=doc["id"], body="two")
    assert (await call("doc_list"))["docs"][0]["current_version"] == 2
    assert (await call("doc_show", id=doc["id"]))["version"]["body"] == "two"

    assert (await call("search", query="redis"))["results"][0]["kind"] == "memory"
    assert "Reproduce, then fix" in json.dumps(await call("context", id=ref))
    assert len((await call("task_show", id=ref))["comments"]) == 1

    await call("criteria_add", task_id=ref, texts=["It is fast"])
    await call("criteria_check", task_id=ref, numbers=[1])
    receipt = await call("receipt_add", task_id=ref, role="qa", result="pass", summary="Both work", attachments=["2:log.txt"], **{"pass": [1, 2]})
    assert receipt["criteria"][1]["attachments"], receipt
    assert [one["verdict"] for one in (await call("criteria_list", task_id=ref))["criteria"]] == ["pass", "pass"]
    assert (await call("time_log", task_id=ref, time="1h30m"))["seconds"] == 5400
    await call("progress_save", task_id=ref, next="Submit it", body="Both criteria pass")
    assert "Next: Submit it" in json.dumps(await call("context", id=ref))
    assert (await call("task_submit", id=ref, summary="Logins last."))["status"] == "review"
    assert (await call("assessment_add", skill="task-cycle", goal="yes", reason="It passed", task_id=ref))["ref"] == ref
    other = (await call("task_create", title="Send mail"))["ref"]
    assert (await call("task_move", id=other, status="doing"))["status"] == "doing"
    await call("ask_task_question", task_id=other, question="From which address?", options=["shop@", "hello@"])
    await call("task_handoff", id=other, why="No DNS access", todo=["Add the DKIM record"])
    assert [item["kind"] for item in (await call("inbox"))["items"]] == ["to_test", "question", "blocked"]
    assert (await client.call_tool("task_move", {"id": ref, "status": "done"})).is_error

    assert called == tools, f"never called: {tools - called}"
    return len(tools)


async def main(binary):
    # The handshake of the older protocol revisions, and the newest revision, which has none.
    for mode in ["legacy", "auto"]:
        with tempfile.TemporaryDirectory() as home:
            server = StdioServerParameters(command=binary, args=["mcp", "serve"], env={"HOME": home}, cwd=home)
            async with Client(server, mode=mode) as client:
                print(f"MCP {client.protocol_version}: called all {await exercise(client, home)} tools")


asyncio.run(main(str(Path(sys.argv[1]).resolve())))
