"""Knows an address that carries a secret, such as a signed link or an API key."""

import re
from urllib.parse import unquote

from aget import urls

_PARAMETER = re.compile(r"[?&;#]([^?&;#=]*+)=(?=([^?&;#=]{0,40}+))")
_SEPARATORS = re.compile(r"[^a-z0-9]")
# Names are compared in lower case, without their separators.
_SECRET_ENDINGS = tuple(
    "token secret signature password passwd passcode credential credentials hmac jwt authorization assertion "
    "apikey appkey accesskey authkey secretkey privatekey sessionkey subscriptionkey licensekey resourcekey "
    "accesskeyid keypairid sessionid sessid accesscode authcode".split()
)
_SECRET_NAMES = frozenset("key sig auth tempauth pwd pass otp rlkey hdnts oauthverifier samlresponse".split())
# These are as often a country's code or a record's number, which are short.
_SECRET_IF_LONG = frozenset("code ticket sid session sign appid".split())
MIN_SECRET_CHARS = 8
_JSON_WEB_TOKEN = re.compile(r"(?<![\w-])eyJ[\w-]++\.eyJ")


def has_access_token(url: str) -> bool:
    """Also in an address that is the value of a parameter, as after `?next=`."""
    plain = unquote(unquote(url))
    return (
        any(_is_secret(name, value) for name, value in _PARAMETER.findall(plain))
        or bool(_JSON_WEB_TOKEN.search(plain))
        or url != urls.without_credentials(url)
    )


def without_access_token(url: str) -> str:
    """The address as a log may show it."""
    if not has_access_token(url):
        return url
    shown = urls.redacted(url)
    return f"{urls.origin(shown)}/<redacted>" if has_access_token(shown) else shown


def _is_secret(name: str, value: str) -> bool:
    name = _SEPARATORS.sub("", name.lower())
    is_named = name.endswith(_SECRET_ENDINGS) or name in _SECRET_NAMES
    return bool(value) and (is_named or (name in _SECRET_IF_LONG and len(value) >= MIN_SECRET_CHARS))
