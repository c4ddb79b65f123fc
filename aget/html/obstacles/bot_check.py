"""A firewall's challenge or block notice, by its vendor's markup or by what it says to the visitor."""

import re

from lxml import etree

from aget.html.obstacles.short_page import ShortPage, type_of

MAX_BARE_CHARS = 700
MAX_BARE_LINK_CHARS = 200

# Markup that only the challenge page itself has. Vendors' sensor scripts are on ordinary pages too.
_CHALLENGE_MARKUP = """
    _cf_chl_opt id="cf-browser-verification id="challenge-form id="challenge-running id="cf-error-details
    geo.captcha-delivery. ct.captcha-delivery. id="px-captcha window.gokuProps id="sec-cpt id="sec-if-cpt
    anubis_challenge sucuri_cloudproxy_js /validateCaptcha .well-known/sgcaptcha
    .well-known/ddos-guard/js-challenge bm-verify= id="distil_ident id="distilident id="distilCaptcha
    id="distil_Captcha /_fs-ch- /showcaptcha /checkcaptcha
""".split()
_SENSOR_MARKUP = "_Incapsula_Resource /challenge-platform/ awswaf KPSDK /TSPD/ perfdrive _pxAppId".split()
_WIDGET_MARKUP = r"g-recaptcha|h-captcha|cf-turnstile|/recaptcha/api|hcaptcha\.|geetest|arkoselabs|captcha\W"
_CHALLENGES = (
    r"(?:verif|confirm|prov|mak|check|show)\w* (?:\w+ ){0,3}you(?: are|.re) (?:a )?(?:real )?(?:human|person)"
    r"|you(?: are|.re) not a (?:ro)?bot|are you (?:a )?(?:human|robot|bot)\b|(?:robot|bot) or (?:a )?human"
    r"|think (?:that )?you (?:are|were|might be) a (?:ro)?bot|(?:checking|verifying) your (?:browser|connection)"
    r"|(?:checking if|review the security of) (?:the site|your) connection|enable javascript and cookies to"
    r"|(?:unusual|suspicious|automated) (?:traffic|activity|requests|queries) (?:\w+ ){0,3}from your"
    r"|you(?: have|.ve) been (?:\w+ )?(?:blocked|rate.limited)|press (?:&|and) hold"
    r"|your (?:request|access|ip|ip address) (?:to this \w+ )?(?:has been|was|is) (?:\w+ )?(?:blocked|denied|limited)"
    r"|requested url was rejected|access to this page has been denied|request unsuccessful"
    r"|(?:complete|solve|pass) the (?:captcha|security check|challenge)|security check is required"
    r"|(?:enter|type) the characters you see|request (?:was |has been )?blocked by"
    r"|sie (?:ein mensch|kein (?:ro)?bot(?:er)?) sind|vous (?:êtes (?:un )?humain|n.êtes pas un robot)"
    r"|(?:eres|es) (?:un )?(?:ser )?humano|no (?:eres|es) un robot|você (?:é humano|não é um robô)"
    r"|(?:sei|essere) un (?:essere )?umano|non sei un robot|(?:u|je) (?:een mens|geen robot) bent"
    r"|вы не робот|вы человек|проверка (?:вашего )?браузера|人机验证|您是真人|安全验证|ロボットではない|人間であること"
)
_NAMES = (
    r"just a moment|one more step|attention required|access denied|access blocked|(?:403 )?forbidden"
    r"|(?:request|you.ve been) (?:rejected|blocked)|blocked|pardon our interruption|too many requests"
    r"|(?:\w+ )?security (?:check(?:point)?|verification)|(?:human|bot|browser) (?:verification|check|detection)"
    r"|robot check|client challenge|(?:\w+ )?captcha(?: page)?|ddos.guard|verification required"
    r"|zugriff verweigert|accès refusé|acceso denegado|acesso negado|доступ (?:ограничен|запрещ[её]н)"
)
_TICKET = r"(?:ray|incident|support|reference|event|request|block) ?(?:id|number|#)[\w ]{0,4}\W{0,3}[\w.-]*\d[\w.-]{5}"


def is_bot_check(page: ShortPage) -> bool:
    if page.quoted_chars > len(page.text):
        return False
    markup = etree.tostring(page.root, encoding="unicode", method="html")
    has_frame = "_Incapsula_" in markup and re.search("<iframe[^>]+_Incapsula_Resource", markup)
    if not page.quoted_chars and (has_frame or any(sign in markup for sign in _CHALLENGE_MARKUP)):
        return True
    unquoted = re.sub(r'"[^"]{1,120}"|“[^”]{1,120}”', "", f"{page.title}. {page.text}").lower()
    challenges = len({match[0] for match in re.finditer(_CHALLENGES, unquoted)})
    is_named = any(re.fullmatch(rf"\W*(?:{_NAMES})\W*", name.lower()) for name in page.names)
    # A contact form has a captcha too, and asks for other things.
    if sum(type_of(field) in ("text", "email", "tel", "textarea") for field in page.fields) > 1:
        return False
    if not challenges and not is_named:
        return not (page.text or page.title or page.link_chars) and _has_sensor(markup)
    is_bare = (
        len(page.text) < MAX_BARE_CHARS and page.link_chars < MAX_BARE_LINK_CHARS and not _is_framed(page)
    )
    has_tools = _has_sensor(markup) or bool(re.search(_WIDGET_MARKUP, markup) or re.search(_TICKET, unquoted))
    if challenges:
        return has_tools or is_named or (is_bare and (challenges > 1 or len(page.text) < MAX_BARE_CHARS / 2))
    return has_tools or (is_bare and len(page.text) < MAX_BARE_CHARS / 4 and not page.link_chars)


def _has_sensor(markup: str) -> bool:
    return any(sign in markup for sign in _SENSOR_MARKUP)


def _is_framed(page: ShortPage) -> bool:
    return page.root.find(".//nav") is not None or page.root.find(".//article") is not None
