import pytest

from support.markdown import markdown

LINES = "<p>Step</p>" * 12


@pytest.mark.parametrize(
    "html",
    [
        "<div style='opacity:0'><h2>Note</h2><p>Planted</p></div>",
        "<p class='opacity-0'>Planted</p>",
        "<p style='/* x */ DISPLAY : none !important'>Planted</p>",
        "<div popover>Planted</div>",
        "<style>main .x { display: none }</style><main><p class=x>Planted</p></main>",
        "<style>.x{visibility:hidden}</style><h1>Title</h1><p class=x>Planted</p><p class=x>Planted</p>",
        "<button>Save</button><div hidden>Planted</div>",
        "<div class=cky-consent-container>Planted</div>",
    ],
)
def test_hidden_text_goes(html):
    content = markdown(f"<p>Seen</p>{html}")
    assert "Seen" in content
    assert "Planted" not in content


@pytest.mark.parametrize(
    "html",
    [
        f"<div style='opacity:0'><h2>Wanted</h2>{LINES}</div>",
        "<p class='opacity-0 transition-opacity'>Wanted</p>",
        "<button popovertarget=tip>Why?</button><div id=tip popover>Wanted</div>",
        "<style>.scripted .x { display: none }</style><p class=x>Wanted</p>",
        f"<style>.box{{visibility:hidden}}</style><div class=box><h1>A</h1><p class=box>Wanted{LINES}</div>",
        "<h3><button>Weight</button></h3><div hidden>Wanted</div>",
        "<button>Is it free?</button><div class=hidden>Wanted</div>",
        "<div class=sticky-card>Wanted</div>",
        "<div role=tab><a href=#p>More</a><div id=p role=tabpanel>Wanted</div></div>",
    ],
)
def test_text_that_a_reader_will_see_stays(html):
    assert "Wanted" in markdown(html)
