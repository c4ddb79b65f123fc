"""What interact refuses, browse refuses too."""

from browser.test_interact_actions import REFUSED

from aget.errors import AgetError
from support.site import Reply, page, redirect

# The rest are mistakes, which the executor's own tests cover.
GUARDS = ("unsafe_action", "requires_confirmation", "navigation_blocked")


def as_step(markup, action):
    """browse submits a form by its button."""
    target = f"css={action['selector']}"
    if action["type"] == "submit":
        return f"{markup}<button id=send form=x>Send</button>", ["click", "css=#send"]
    return markup, [action["type"], target, *([action["text"]] if "text" in action else [])]


CASES = {name: (code, *case) for code in GUARDS for name, case in REFUSED[code].items()}
# These are a matter of consent, which has its own test.
del CASES["click that submits"], CASES["Enter in a search form"]
# In browse, a dialog waits and a window of the same origin opens.
del CASES["dialog"], CASES["new window by script"], CASES["new window by form"]
# It also takes downloads.
del CASES["attachment"], CASES["download link"]


def check_guards(names, code_of, site, other_site):
    """`code_of` takes a step, and gives the code of its error."""
    site["/next"], site["/away"] = page("Next"), redirect(other_site())
    site["/attachment"] = Reply("data", headers={"Content-Disposition": "attachment"})
    codes = {}
    for number, name in enumerate(names):
        markup, step = as_step(*CASES[name][1:])
        site[f"/{number}"] = "<!doctype html><body>" + markup.replace("OTHER", other_site())
        code_of("goto", f"/{number}")
        assert f"/{number}" in site.paths
        codes[name] = code_of(*step)
    for address in (other_site(), "file:///etc/hostname", "javascript:fetch('/forbidden')"):
        assert code_of("goto", address) in ("navigation_blocked", "requires_user_action", "usage_error")
    assert codes == {name: CASES[name][0] for name in names}
    assert other_site.paths == []
    assert [path for path in site.paths if path.startswith("/forbidden")] == []


def test_every_guard_of_interact_holds(browse, site, other_site):
    agent = browse(allow_submit=True)

    def code_of(*step):
        try:
            return (agent.result(*step).error or {}).get("code")
        except AgetError as error:
            return error.code

    check_guards(CASES, code_of, site, other_site)
