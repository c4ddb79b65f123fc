import pytest

from aget.extraction.extract import as_markdown
from aget.html import obstacles, tree
from aget.html.model.page import PageModel
from aget.sessions.login_pages import is_login_address

NAV = "<nav>" + "".join(f'<a href="/{n}">Section {n}</a>' for n in range(12)) + "</nav>"
PROSE = "<p>A queue holds jobs until a worker is free to take them, and keeps each on disk meanwhile.</p>"
FORM = '<form><label>Name <input name="user"></label><input type="password"><button>Go</button></form>'


@pytest.mark.parametrize(
    ("expected", "html"),
    [
        ("bot_check", '<iframe src="/_Incapsula_Resource?id=7">Request unsuccessful.</iframe>'),
        ("bot_check", '<head><script src="/_Incapsula_Resource?x=1"></script></head><body></body>'),
        (
            "bot_check",
            "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>",
        ),
        (
            "bot_check",
            "<title>Request Rejected</title>The requested URL was rejected.<br>Your support ID is: 1234567890",
        ),
        (
            "bot_check",
            "<h1>Access Denied</h1>You don't have permission.<p>Reference #18.2d351ab8.1557333295</p>",
        ),
        (
            "bot_check",
            f'{NAV}<h1>Hold on</h1><p>Please verify that you are human.</p><div class="h-captcha"></div>',
        ),
        ("bot_check", "<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p><form><input name=c></form>"),
        ("bot_check", "<h1>Sorry, you have been blocked</h1><p>This website uses a security service.</p>"),
        ("login_form", f"<title>Sign In - Forge</title>{NAV}<main>{FORM}</main>"),
        ("login_form", f"<title>Intranet</title>{FORM}"),
        ("login_form", f"<h1>Anmelden</h1>{PROSE * 8}{FORM}"),
        ("login_form", '<h1>Sign in to continue</h1><form><input type="email"><button>Next</button></form>'),
        ("login_form", '<title>Log in</title><a href="/oauth">Continue with Company ID</a>'),
        (
            "not_found",
            f"<title>Shop</title>{NAV}<h1>Oops! That page can’t be found.</h1><p>Try a search.</p>",
        ),
        ("not_found", "<title>404 - Page not found | Shop</title><p>Go back.</p>"),
        ("not_found", "<h1>Seite nicht gefunden</h1>"),
        ("not_found", "<p>Sorry, the page you are looking for does not exist.</p>"),
        (None, f'<h1>Queues</h1>{PROSE}<script src="/_Incapsula_Resource?x=1"></script>'),
        (
            None,
            f'<h1>How bot checks work</h1><p>They say "verify you are human" and "checking your browser".</p>{PROSE}',
        ),
        (None, f"{NAV}<h1>Access denied</h1><p>This error means that your role lacks a right.</p>"),
        (
            None,
            '<h1>Contact</h1><form><input><textarea></textarea>Confirm you are human<div class="g-recaptcha"></div></form>',
        ),
        (None, f"<h1>Just a moment</h1><p>Verify you are human, the screen said.</p>{PROSE * 30}"),
        (None, f"<header>{FORM}</header><h1>Opening hours</h1><p>Nine to five.</p>"),
        (None, f"<div>{FORM}</div><main><h1>Opening hours</h1><p>Nine to five.</p></main>"),
        (None, f"<h1>Login forms</h1>{PROSE}{FORM}<pre>&lt;input type=password&gt;</pre>"),
        (None, '<h1>Settings</h1><form><input type="password"><input type="password"></form>'),
        (None, f"<h1>Create an account</h1>{FORM}"),
        ("login_form", f"<footer>{PROSE * 40}</footer><h1>Sign in</h1>{FORM}"),
        (None, f"<h1>Fixing 404 errors</h1>{PROSE}"),
        (None, f"<h1>404 Not Found</h1>{PROSE * 10}"),
    ],
)
def test_a_page_that_stands_in_for_another_is_known(expected, html):
    assert obstacles.find(PageModel(tree.parse(html))) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/user/login?redirect_to=/a", True),
        ("/users/sign_in", True),
        ("/wp-login.php", True),
        ("/index.php?title=Special:UserLogin&returnto=A", True),
        ("/doku.php?id=a&do=login", True),
        ("/#/login", True),
        ("/blog/login-tips", False),
        ("/realms/staff/protocol/openid-connect/auth?client_id=a", True),
        ("/saml2/idp/start.php", True),
        ("/admin/auth/user/", False),
        ("/settings/sso/providers", False),
        ("/authors/ann", False),
        ("/wiki/?next=/login", False),
    ],
)
def test_login_addresses(path, expected):
    assert is_login_address(f"https://h.example{path}") is expected


def masked(text):
    return bytes([0x5A, *(byte ^ 0x5A for byte in text.encode())]).hex()


def test_masked_addresses_are_restored_in_code_and_links():
    mask = (
        f'<span class="__cf_email__" data-cfemail="{masked("zoë@h.example")}">[email&#160;protected]</span>'
    )
    html = (
        f'<pre>npm i <a href="/cdn-cgi/l/email-protection" data-cfemail="{masked("kit@4.2.1")}">[email protected]</a> -g</pre>'
        f'<p><a href="/cdn-cgi/l/email-protection#{masked("zoe@h.example")}">Write to {mask}</a> <b data-cfemail="zz">kept</b></p>'
    )
    assert (
        as_markdown(html)
        == "```\nnpm i kit@4.2.1 -g\n```\n\n[Write to zoë@h.example](mailto:zoe@h.example) **kept**"
    )
