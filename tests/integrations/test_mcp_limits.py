"""What the MCP server refuses to reach, and how large its replies get."""

import json
import re

from support.mcp_client import drive
from support.sessions import save_session
from support.site import Reply, page, redirect


def test_no_tool_reaches_a_local_address_without_the_flag(aget, site, own_name):
    site["*"] = Reply(page("Admin"), headers={"Cache-Control": "max-age=600"})
    addresses = [site(), f"http://{own_name}:{site.port}/"]
    runs = [aget.data("get", url)["run_id"] for url in addresses]
    runs.append(aget.data("batch", site())["run_id"])
    site.seen.clear()

    async def scenario(client, call):
        for url in addresses:
            for tool, given in {
                "get": {"url": url},
                "map": {"url": url},
                "batch": {"urls": [url]},
                "crawl": {"url": url},
                "browse": {"action": "open", "url": url},
            }.items():
                text = (await client.call_tool(tool, given)).content[0].text
                assert "--allow-local" in text and "Admin" not in text, (tool, text)
        assert "--allow-local" in await call("get", fails=True, url=addresses[1], fresh=True)
        assert "has no 'refuse_local'" in await call("get", fails=True, url=site(), refuse_local="false")
        for run in runs:
            assert "--allow-local" in await call("search", fails=True, run=run, query="Admin")
        assert "--allow-local" in await call("read", fails=True, run=runs[1])
        assert "--allow-local" in await call("read", fails=True, run=runs[2], item=0)
        place = f"inner.test:{site.port}"
        markup = f"<p>Mine<iframe src={site()}></iframe><script>new WebSocket('ws://{place}')</script>"
        assert "Mine" in await call("get", url=f"raw:{markup}", render="always")
        assert "Mine" in await call("browse", action="open", url=f"raw:{markup}")
        assert not site.seen
        # Chromium alone resolves this name, so it is known only by the connection that was made.
        refusal = await call("browse", fails=True, action="open", url=f"http://{place}/", name="other")
        assert "--allow-local" in refusal

    drive(scenario, "--allow-actions", local=False)


def test_a_sessions_host_is_reached_but_leads_to_no_other(site, other_site):
    save_session(site, cookie="secret")
    site["/"], site["/away"] = page("Wiki"), redirect(other_site())

    async def scenario(client, call):
        assert "text of Wiki" in await call("get", url=site())
        assert "text of Wiki" in await call("get", url=site(), session="work", render="always")
        assert "--allow-local" in await call("get", fails=True, url=site("/away"))

    drive(scenario, "--session", "work", local=False)
    assert not other_site.seen


def test_replies_fit_a_client_and_offsets_skip_nothing(site):
    rules = [
        f"规则{number:04}：工作进程在暂停之后重试每个失败的任务，并且报告结果。" for number in range(900)
    ]
    links = "".join(f"<a href=/{'x' * 60}{number}>规则{number:04}</a> " for number in range(900))
    site["/"] = "<main><h1>手册</h1>" + "".join(f"<p>{rule}</p>" for rule in rules)
    site["/links"] = f"<main><h1>Links</h1><p>{links}"
    site["/error"] = Reply("<p>Broken, and at length. " * 5000, 404)

    async def scenario(client, call):
        async def bounded(tool, **given):
            text = await call(tool, **given | {"max_tokens": 100_000})
            assert 20_000 < len(text.encode()) < 40_000, (tool, text[-300:])
            return text

        async def whole(tool, **given):
            parts = [await bounded(tool, **given)]
            while True:
                if step := re.search(r"call (read|browse) with (\{.*\"offset\".*\})", parts[-1]):
                    tool, given = step[1], json.loads(step[2])
                elif step := re.search(r"\n\[.*call again with offset (\d+)\]", parts[-1]):
                    given, parts[-1] = given | {"offset": int(step[1])}, parts[-1][: step.start()]
                else:
                    return "".join(parts)
                parts.append(await call(tool, **given))
                assert len(parts[-1].encode()) < 40_000 and len(parts) < 20

        def found(text):
            return re.findall("规则[0-9]{4}：.*?。", text)

        text = await whole("get", url=site())
        assert found(text) == rules
        run = re.search(r'"run":"([^"]+)"', text)[1]
        record = await whole("extract", run=run, selectors={"rules": "p"})
        assert json.loads(record)["rules"] == rules
        listed = re.findall("规则[0-9]{4}", await whole("map", url=site("/links")))
        assert sorted(listed) == [rule[:6] for rule in rules]
        assert found(await whole("browse", action="open", url=site())) == rules
        assert found(await whole("browse", action="read")) == rules
        for tool, given in {"search": {"run": run}, "crawl": {"url": site()}}.items():
            assert len((await call(tool, query="重试", max_tokens=100_000, **given)).encode()) < 40_000
        await bounded("get", url=site("/error"), fails=True)

    drive(scenario, "--allow-actions")
