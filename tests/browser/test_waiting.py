from support.spiders import batch, content, in_reactor

ROWS = """<h1>Rows</h1><div id=box style='height:200px;overflow:auto'>
    <div id=list style='position:relative;height:1000px'></div></div><script>
    (box.onscroll = () => {
      const first = Math.min(15, Math.floor(box.scrollTop / 50));
      list.innerHTML = [0, 1, 2, 3, 4].map((n) => first + n)
        .map((n) => `<p style='position:absolute;margin:0;height:50px;top:${n * 50}px'>row${n}</p>`).join('');
    })()</script>"""
SPINNER = "<style>@keyframes turn {to {rotate: 1turn}}</style><h1>Sales</h1><div id=box>{}</div>"


@in_reactor
async def test_what_comes_by_scrolling_or_after_a_spinner_is_given_by_default(site):
    site["/rows"] = ROWS
    site["/lazy"] = """<h1>Stove</h1><div style='height:3000px'></div><p id=specs>…</p><script>
        new IntersectionObserver(([seen]) => seen.isIntersecting && (specs.innerText = 'Light')).observe(specs)
        </script>"""
    site["/late"] = SPINNER.replace(
        "{}",
        "<div class=spinner style='width:20px;height:20px;animation:turn 1s infinite'></div>"
        "<script>setTimeout(() => box.innerText = 'Revenue', 2500)</script>",
    )
    site["/folded"] = "<h1>Pump</h1><h2 style='cursor:pointer'>Valves</h2><div hidden>Orchard</div>"
    paths = ["/rows", "/lazy", "/late", "/folded"]
    rows, *others = await batch(*map(site, paths), render="always", full_page=True, timeout=120)
    assert content(rows).split()[2:] == [f"row{n}" for n in range(20)]
    assert [content(item).split()[-1] for item in others] == ["Light", "Revenue", "Orchard"]
    assert [item.get("warnings") for item in (rows, *others)] == [None] * 4


@in_reactor
async def test_what_is_not_drawn_is_warned_of(site):
    site["/rows"] = ROWS
    site["/grid"] = """<div role=grid aria-rowcount=90 aria-colcount=4>
        <div role=row aria-rowindex=1><div role=gridcell aria-colindex=1>One</div></div></div>"""
    site["/stuck"] = SPINNER.replace("{}", "<p aria-busy=true>Asking the warehouse</p>")
    options = {"render": "always", "backend_option": ["aget.scan_full_page=false"], "timeout": 120}
    rows, grid, stuck = await batch(site("/rows"), site("/grid"), site("/stuck"), **options)
    assert "about 25% of it" in rows["warnings"][0]
    assert [warning[:35] for warning in grid["warnings"]] == [
        "A grid has 90 rows, and only 1 are ",
        "A grid has 4 columns, and only 1 ar",
    ]
    assert "still shows that it is loading" in stuck["warnings"][0]
