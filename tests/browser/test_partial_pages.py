import json

from aget.html import tree
from support.site import Reply
from support.spiders import batch, content, crawl, in_reactor

SCRIPT = "<script src='/a.js'></script>"
LEDE = f"<h1>Tides</h1><p>{'The office keeps a record of every vessel. ' * 11}</p>"
BODY = " ".join(f"Berth {n} is dredged each spring and takes boats of {n * 3} tons." for n in range(20))
DECLARED = f"<script type=application/ld+json>{json.dumps({'articleBody': BODY})}</script>{SCRIPT}"


def test_declarative_shadow_roots_fill_their_slots():
    shadow = "<template shadowrootmode=open>1 <slot name=a>no</slot> 3 <slot></slot> <slot name=b>5</slot></template>"
    assert tree.line_of(tree.parse(f"<x-y>{shadow}4<b slot=a>2</b></x-y>")) == "1 2 3 4 5"


@in_reactor
async def test_what_is_not_shown_is_said_and_not_handed_out(site):
    site["/"], site["/a.js"] = LEDE + DECLARED, Reply("", type="text/javascript")
    for render, words in (("never", "not rendered"), ("auto", "may need a login")):
        [item] = await batch(site(), render=render)
        assert words in item["warnings"][0]
        assert "Berth" not in content(item)


@in_reactor
async def test_frames_are_read_within_robots_and_scope(site, other_site):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /closed", type="text/plain")
    site["/"] = f"<frameset cols=*,*,*><frame src=/a><frame src=/closed><frame src={other_site()}></frameset>"
    site["/a"] = "<p>Outer words</p><p style='height:9000px'></p><iframe src=/b></iframe>"
    site["/b"] = "<p>Inner words</p>"
    item = (await crawl(site()))["items"][0]
    assert content(item) == "Outer words\n\nInner words\n"
    assert sorted(warning.rpartition(": ")[2] for warning in item["warnings"]) == [
        "it is out of scope.",
        "robots.txt does not allow it.",
    ]
    assert "/closed" not in site.paths
    assert other_site.seen == []


@in_reactor
async def test_a_slow_notice_and_a_lazy_frame_are_awaited(site):
    site["/old"] = "<p>Moved.</p><script>setTimeout(() => location.href = '/new', 2500)</script>"
    site["/new"] = "<p style='height:20000px'>Here</p><iframe loading=lazy src=/b></iframe>"
    site["/b"] = "<p>Inner words</p>"
    [item] = await batch(site("/old"))
    assert content(item) == "Here\n\nInner words\n"


@in_reactor
async def test_a_scan_keeps_recycled_rows_once_and_in_order(site):
    def listing(draw):
        return f"""<h1>Rows</h1><div id=box style='height:200px;overflow:auto'>
            <div id=list style='position:relative;height:3000px'></div></div><script>
            const word = (n) => n % 10 < 2 ? 'same' : 'row' + n;
            const style = (n) => `position:absolute;margin:0;height:50px;top:${{n * 50}}px`;
            (box.onscroll = () => {{
              const first = Math.min(54, Math.floor(box.scrollTop / 50));
              for (let n = first; n < first + 6; n++) {{ {draw} }}
            }})()</script>"""

    site["/rebuilt"] = listing(
        "if (n == first) list.innerHTML = ''; list.innerHTML += `<p style='${style(n)}'>${word(n)}</p>`"
    )
    site["/reused"] = listing(
        "const p = list.children[n % 6] ?? list.appendChild(document.createElement('p'));"
        "p.style = style(n); p.textContent = word(n)"
    )
    options = ["aget.scan_full_page=true", "aget.scroll_delay=0.08"]
    for item in await batch(site("/rebuilt"), site("/reused"), backend_option=options, full_page=True):
        assert content(item).split()[2:] == ["same" if n % 10 < 2 else f"row{n}" for n in range(60)]
        assert "warnings" not in item
    [cut] = await batch(site("/reused"), backend_option=[*options, "aget.max_scroll_steps=3"])
    assert "rows are missing" in cut["warnings"][0]


@in_reactor
async def test_pinned_columns_stay_with_their_rows_while_a_grid_is_scrolled(site):
    pane = "<div id={} style='height:200px;width:90px;overflow:{}'><div style='position:relative;height:1000px'></div></div>"
    site[
        "/"
    ] = f"""<div role=grid style=display:flex>{pane.format("pin", "hidden")}{pane.format("box", "auto")}</div>
        <script>(box.onscroll = () => {{
          const first = Math.min(14, Math.floor(box.scrollTop / 50));
          for (const pane of [pin, box]) pane.firstChild.innerHTML = [0, 1, 2, 3, 4, 5].map((n) => first + n).map((n) =>
            `<div role=row style='position:absolute;height:50px;top:${{n * 50}}px'><div role=cell>${{pane.id}}${{n}}</div></div>`).join('');
          pin.scrollTop = box.scrollTop;
        }})()</script>"""
    [item] = await batch(site(), render="always", full_page=True)
    assert content(item).splitlines()[2:] == [f"| pin{n} | box{n} |" for n in range(20)]


@in_reactor
async def test_a_wide_grid_is_gathered_sideways_and_in_a_frame(site):
    def grid(roles, row, cell, tag="div"):
        return f"""<div id=box {roles} style='height:100px;width:300px;overflow:auto'>
            <{tag} id=sheet style='position:relative;height:300px;width:900px'></{tag}></div><script>
            (box.onscroll = () => {{
              const from = (first, count) => Array.from({{length: count}}, (_, n) => first + n);
              const rows = from(Math.min(3, Math.floor(box.scrollTop / 50)), 3);
              const columns = from(Math.min(5, Math.floor(box.scrollLeft / 100)), 4);
              const at = (x, y) => `style='position:absolute;width:100px;height:50px;left:${{x * 100}}px;top:${{y * 50}}px'`;
              sheet.innerHTML = rows.map((y) => {{ const cells = columns.map((x) => `{cell}r${{y}}c${{x}}</div>`).join('');
                return `{row}` }}).join('');
            }})()</script>"""

    site["/numbered"] = grid(
        "role=grid aria-colcount=9 aria-rowcount=6",
        "<div role=row aria-rowindex=${y + 1} ${at(0, y)}>${cells}</div>",
        "<div role=gridcell aria-colindex=${x + 1} ${at(x, 0)}>",
    )
    site["/table"] = grid("", "<tr ${at(0, y)}>${cells}", "<td ${at(x, 0)}>", "table")
    site["/loose"] = grid("", "${cells}", "<div ${at(x, y)}>")
    site["/framed"] = "<iframe src=/numbered width=400 height=200></iframe>"
    pages = map(site, ("/numbered", "/table", "/loose", "/framed"))
    for item in await batch(*pages, render="always", full_page=True, timeout=300):
        lines = [line for line in content(item).splitlines() if "r" in line]
        assert lines == [f"| {' | '.join(f'r{y}c{x}' for x in range(9))} |" for y in range(6)], item["url"]
        assert "warnings" not in item
