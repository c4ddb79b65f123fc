"""The backend options that remove elements."""

from lxml import etree

from aget import urls
from aget.html import tree
from aget.html.links import Resolver
from aget.html.tree import Element
from aget.jobs.backend import BackendOptions

_SOCIAL_DOMAINS = (
    "facebook.com twitter.com x.com linkedin.com instagram.com pinterest.com tiktok.com snapchat.com "
    "reddit.com threads.net bsky.app"
).split()
_INLINE_TAGS = (
    "a abbr b cite code del dfn em i ins kbd mark q s samp small span strong sub sup time u var".split()
)


def remove_unwanted(root: Element, resolve: Resolver, options: BackendOptions) -> None:
    switches = {"form": options.remove_forms, "img": options.exclude_all_images}
    tags = {*options.excluded_tags, *(tag for tag, is_on in switches.items() if is_on)}
    if tags:
        tree.remove(root, (element for element in root.iterdescendants() if element.tag in tags))
    remove_by_host(root, resolve, options)


def remove_by_host(root: Element, resolve: Resolver, options: BackendOptions) -> None:
    """An unwanted link leaves its text, since a sentence may need it."""
    if not options.in_group("Remove elements"):
        return
    social = [*_SOCIAL_DOMAINS, *options.exclude_social_media_domains]
    domains = [*options.exclude_domains, *(social if options.exclude_social_media_links else ())]
    domains = [urls.domain(name) for name in [*domains, *options.exclude_social_media_domains]]
    own = urls.host(resolve.base_url).removeprefix("www.")
    images = []
    for element in root.iter("a", "img"):
        reference = element.get("href" if element.tag == "a" else "src")
        if not reference:
            continue
        host = urls.host(resolve(reference) or "")
        is_listed = any(urls.in_domain(host, name) for name in domains)
        is_external = bool(host) and host.removeprefix("www.") != own
        if element.tag == "img":
            if is_listed or (is_external and options.exclude_external_images):
                images.append(element)
        elif is_listed or (options.exclude_external_links if is_external else options.exclude_internal_links):
            del element.attrib["href"]
    tree.remove(root, images)


def thin_out(root: Element, options: BackendOptions) -> None:
    if (least := options.word_count_threshold) > 1:
        short = (p for p in root.iterdescendants("p") if 0 < len(tree.text_of(p).split()) < least)
        tree.remove(root, short)
    if options.only_text:
        etree.strip_tags(root, *_INLINE_TAGS)
