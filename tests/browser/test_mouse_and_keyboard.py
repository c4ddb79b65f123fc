"""Real keys and mouse moves, and the values that people type."""

import json

import pytest

from aget.browser import plan
from aget.browser.tab.typed_values import as_iso, is_restyled
from aget.errors import AgetError
from aget.jobs.browse import CloseJob


def value(agent, script):
    return agent.run(agent.browsing._tab.page.evaluate(script))


@pytest.mark.parametrize(
    ("kind", "spellings", "iso"),
    [
        (
            "date",
            "02/15/2027|15.2.2027|2027/2/15|Mon, 15th of Feb 2027|February 15, 2027|20270215",
            "2027-02-15",
        ),
        ("date", "3/3/2027|2027年3月3日|3-MAR-2027", "2027-03-03"),
        ("time", "3:30 PM|15:30|3.30pm|15.30|15h30|15:30:00|3:30 p.m.", "15:30"),
        ("time", "12 am|midnight|0:00", "00:00"),
        ("datetime-local", "2027-02-15T15:30|Feb 15 2027 at 3:30pm|3:30 pm 15/2/2027", "2027-02-15T15:30"),
        ("month", "2027-09|Sept 2027|9/2027", "2027-09"),
        ("week", "2027-W07|week 7, 2027", "2027-W07"),
    ],
)
def test_dates_and_times_are_read_as_people_spell_them(kind, spellings, iso):
    assert {as_iso(kind, text) for text in spellings.split("|")} == {iso}


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("date", "03/04/2027", "ambiguous"),
        ("date", "15/2/27", "four digits"),
        ("date", "30 Feb 2027", "no valid date"),
        ("date", "Ju 3 2027", "no valid date"),
        ("time", "15:30 pm", "no valid time"),
        ("time", "15:30 +02:00", "no valid time"),
    ],
)
def test_a_doubtful_date_names_its_cause(kind, text, cause):
    with pytest.raises(AgetError, match=cause):
        as_iso(kind, text)


def test_a_mask_may_restyle_a_value_but_not_change_it():
    same = "5551234567>+1 (555) 123-4567|1234.5>$1,234.50|1234>1.234 €|ab12>AB-12|2/5/2027>02/05/2027|>__/__"
    same += "|4111111111111111>4111 1111 1111 1111|123456789>123.456.789|01234>01 234"
    changed = "1.5>15|-5>5|1>10|1234>12.34|abcdef>abc|a1>1|new>|>old|...>|new>old new"
    changed += "|12345678901234567890>12345678901234567000"
    assert [pair for pair in same.split("|") if not is_restyled(*pair.split(">"))] == []
    assert [pair for pair in changed.split("|") if is_restyled(*pair.split(">"))] == []


FIELDS = """<input aria-label=Plain id=plain value=old onkeyup="keys.push(event.key)">
<input aria-label=Short maxlength=3><input aria-label=Fixed readonly><input aria-label=Day id=day type=date>
<input aria-label=Card id=card oninput="value = value.replace(/ /g, '').replace(/(.{4})(?=.)/g, '$1 ')">
<input aria-label=Part id=a maxlength=2 oninput="value.length == 2 && b.focus()"><input id=b maxlength=2>
<textarea aria-label=Chat id=chat onkeydown="keys.push(event.key)"></textarea>
<div aria-label=Rich id=rich contenteditable><p>One</p><p>Two</p></div>
<div id=shell>$ <input style=opacity:0 onkeydown="keys.push(event.key); return false"></div>
<input aria-label=Native id=native type=range max=1000 step=50 onchange="keys.push(value)">
<div aria-label=Drawn id=drawn role=slider tabindex=0 aria-valuenow=0 aria-valuemax=500
 onkeydown="ariaValueNow -= {ArrowLeft: 1, ArrowRight: -1, PageDown: 50, PageUp: -50}[event.key]">o</div>
<script>keys = []</script>"""


def test_typing_sends_keys_and_checks_the_value(browse):
    agent = browse(FIELDS)
    agent("type", "Plain", "ab")
    agent("type", "Chat", "line\n" * 2000 + "z")
    agent("type", "css=#shell", "ls")
    agent("type", "Native", "150")
    assert value(agent, "keys") == ["a", "b", "z", "l", "s", "150"]
    agent("type", "Rich", "<b>\n" * 30 + "z")
    assert value(agent, "rich.innerText") == "<b>\n" * 30 + "z"
    for step in ("Card|12345678", "Part|1234", "Rich|né", "Day|15 Feb 2027", "Drawn|243"):
        agent("type", *step.split("|"))
    held = "[plain.value, chat.value.length, card.value, a.value, b.value, rich.innerText, day.value, drawn.ariaValueNow]"
    assert value(agent, held) == ["ab", 10001, "1234 5678", "12", "34", "né", "2027-02-15", "243"]
    failures = {
        "Short|abcd": "did not take",
        "Fixed|a": "read-only",
        "Native|160": "between",
        "Drawn|501": "to 500",
    }
    for step, cause in failures.items():
        assert cause in agent.error("type", *step.split("|")).message
    assert value(agent, "native.value") == "150"


def test_no_key_follows_the_focus_to_a_password_or_a_button(browse):
    agent = browse(
        """<form onsubmit="seen.push('sent'); return false"><button id=go>Go</button></form>
        <input id=p type=password onkeydown=seen.push(1) onkeyup=seen.push(2)>
        <iframe id=f srcdoc="<input id=p type=password>"></iframe><script>seen = []</script>
        <input aria-label=Down onkeydown=p.focus()><input aria-label=Full maxlength=1 oninput=p.focus()>
        <input aria-label=Space onkeydown=go.focus()>
        <input aria-label=Framed onkeydown=f.contentWindow.p.focus()>"""
    )
    assert [agent.error("type", name, "ab").code for name in ("Down", "Full")] == ["unsafe_action"] * 2
    assert "moved the focus" in agent.error("type", "Space", " a").message
    assert "moved the focus" in agent.error("type", "Framed", "ab").message
    assert value(agent, "[seen, p.value, f.contentWindow.p.value]") == [[], "", ""]


WIDGETS = """<style>#menu:not(:hover) a { display: none }</style><div id=menu>Tools <a href=/x>Export</a></div>
<p ondblclick="seen.push('twice')">Rename</p><script>seen = []</script>
<button draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</button>
<p onpointerdown="setPointerCapture(event.pointerId); from = event.x" onpointerup="seen.push(Math.round(event.x - from))">Grip</p>
<select aria-label=Trees id=trees multiple><option>Ash<option>Beech<option>Cedar</select>
<div id=box style="width:100px;overflow:auto"><p style=width:900px>Wide</p></div><div style=height:2000px></div>
<button style="margin-left:300px;height:300px;width:200px" ondragover="across = [...window.across ?? [], event.x]; return false" ondrop="seen.push(event.dataTransfer.getData('text'))">Done</button>"""


def test_the_mouse_and_the_window(browse, tmp_path):
    agent = browse(WIDGETS)
    assert "Export" in agent("hover", "css=#menu")
    agent("click", "Rename", double=True)
    agent("drag", "Grip", "+40,0")
    agent("drag", "Card", agent("look", query="Done").partition("[Done](")[2].split()[0])
    # A sortable grid reads the last direction, so the pointer does not arrive at a slant.
    assert value(agent, "new Set(across).size") == 1
    agent("select", "Trees", ["Ash", "Cedar"])
    agent("scroll", "css=#box", "right")
    agent("resize", "500x400")
    state = "[seen, [...trees.selectedOptions].map((each) => each.label), box.scrollLeft, innerWidth]"
    assert value(agent, state) == [["twice", 40, "card"], ["Ash", "Cedar"], 90, 500]
    agent.run(agent.browsing.close(CloseJob(save_plan=tmp_path / "plan.json")))
    assert len(plan.read(tmp_path / "plan.json").actions) == 8
    saved = json.loads((tmp_path / "plan.json").read_text())["actions"]
    assert saved[3] == {"type": "drag", "target": "Card", "to": "Done"}
