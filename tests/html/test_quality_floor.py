"""A floor under the main-content model: model-written contents, each inside several frames of clutter."""

import re
from collections import Counter
from statistics import mean

import pytest

from support.markdown import read, render, words

CONTENTS = {
    "news": """<h1>Ferry service returns to the outer islands</h1><p>The first ferry in three years left the harbour on
    Monday morning, carrying forty passengers and a week's post for the outer islands.</p><p>The route closed when the
    old pier was found to be unsafe. Rebuilding it took longer than planned, because divers could only work in summer.</p>
    <h2>What it costs</h2><p>A return ticket costs the same as before, and residents travel free on weekdays. The council
    expects to lose money on the route for at least five years.</p><p>"It is not meant to pay," said the harbour master.
    "It is meant to keep the school open."</p>""",
    "manual": """<h1>Retrying a job</h1><p>A job that fails is put back in the queue, after a pause that doubles each time.</p>
    <pre><code>queue.put(job, retries=3)</code></pre><h2>Options</h2><table><tr><th>Name<th>Meaning<tr><td><code>retries</code>
    <td>How often to try again.<tr><td><code>pause</code><td>Seconds before the first retry.</table><p>When no retries are left,
    the job moves to <code>queue.dead</code>, where it stays for a week.</p>""",
    "recipe": """<h1>Barley soup</h1><p>This soup takes an hour, most of which is waiting, and it keeps for three days.</p>
    <h2>Ingredients</h2><ul><li>200 g pearl barley<li>2 carrots, diced<li>1 leek, sliced<li>1.5 litres of stock</ul><h2>Method</h2>
    <ol><li>Soften the vegetables in butter for ten minutes.<li>Add the barley and the stock, and simmer until the grains are
    tender.<li>Season well, and serve with dark bread.</ol>""",
    "german": """<h1>Neue Brücke über den Kanal eröffnet</h1><p>Nach vier Jahren Bauzeit ist die neue Brücke am Samstag für den
    Verkehr freigegeben worden. Mehrere tausend Menschen kamen zur Eröffnung.</p><p>Die alte Brücke war seit Langem für Lastwagen
    gesperrt, weil Prüfer Risse im Stahl gefunden hatten. Ihr Abriss beginnt im Frühjahr.</p><p>Radfahrer bekommen erstmals eine
    eigene Spur, die durch ein Geländer von der Fahrbahn getrennt ist.</p>""",
}
MENU = "".join(
    f'<li><a href="/{name}">{name}</a></li>'
    for name in "Home World Business Culture Sport About Contact".split()
)
TEASERS = "".join(
    f'<div class="card"><h3><a href="/{n}">{title}</a></h3><p>{lead}</p></div>'
    for n, (title, lead) in enumerate(
        [
            ("Ten gardens worth a detour", "Our writers pick their favourites for the coming spring."),
            ("Why rents keep rising", "Three charts explain a decade of the housing market."),
            ("A week without a phone", "One family tried it, and two of them liked it."),
        ]
    )
)
LEGAL = '© 2026 Example Media. All rights reserved. <a href="/privacy">Privacy policy</a> <a href="/terms">Terms of use</a>'
FRAMES = {
    "landmarks": f"<header><nav><ul>{MENU}</ul></nav></header><main><article>{{}}</article></main>"
    f"<aside><h2>More stories</h2>{TEASERS}</aside><footer>{LEGAL}</footer>",
    "classes": f'<div class="topbar"><ul class="menu">{MENU}</ul></div><div class="wrap"><div class="post">{{}}</div>'
    f'<div class="related"><h2>You may also like</h2>{TEASERS}</div><div class="newsletter"><p>Sign up for our newsletter, '
    f'and get the best stories in your inbox.</p></div></div><div class="footer">{LEGAL}</div>',
    "nameless": f"<div><ul>{MENU}</ul></div><div><div>{{}}</div><div><h2>Most read</h2>{TEASERS}</div></div><div>{LEGAL}</div>",
}


def scores(content, frame):
    """Word recall and F1."""
    title = re.search("<h1>(.*?)</h1>", content)[1]
    found = Counter(
        re.findall(r"\w+", words(render(read(f"<title>{title}</title>{frame.format(content)}").content)))
    )
    wanted = Counter(re.findall(r"\w+", re.sub("<[^>]*>", " ", content)))
    shared = (found & wanted).total()
    return shared / wanted.total(), 2 * shared / (found.total() + wanted.total())


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("kind", CONTENTS)
def test_no_content_is_lost(kind, frame):
    assert scores(CONTENTS[kind], FRAMES[frame])[0] == 1


def test_mean_f1_stays_above_its_floor():
    assert (
        mean(scores(content, frame)[1] for content in CONTENTS.values() for frame in FRAMES.values()) >= 0.87
    )
