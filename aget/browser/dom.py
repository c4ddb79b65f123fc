"""Reads a live page as HTML, with its shadow roots and frames if asked."""

import asyncio
import contextlib
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error, Frame, Page

from aget.browser import scripts
from aget.jobs.backend import BackendOptions
from aget.limits import MAX_BODY_BYTES, body_too_large

MAX_FRAMES = 50
MAX_FRAME_DEPTH = 5
FRAME_SECONDS = 2

_HAS_TEXT = "() => innerWidth > 20 && innerHeight > 20 && !!document.body?.innerText.trim()"


@dataclass
class Dom:
    html: str
    url: str
    status: int | None
    warnings: list[str]


async def read_dom(page: Page, options: BackendOptions) -> Dom:
    read = await _serialize(page.main_frame, options, depth=0)
    if len(read["html"]) > MAX_BODY_BYTES:
        raise body_too_large()
    warnings = []
    if read["shadowText"]:
        warnings.append(_left_out("shadow roots", "flatten_shadow_dom"))
    if not options.process_iframes and any(await asyncio.gather(*map(_has_text, page.frames[1:MAX_FRAMES]))):
        warnings.append(_left_out("frames", "process_iframes"))
    return Dom(f"<!DOCTYPE html>{read['html']}", read["url"], read["status"], warnings)


def _left_out(place: str, option: str) -> str:
    return f"Text in {place} was left out. --backend-option aget.{option}=true includes it."


async def _serialize(frame: Frame, options: BackendOptions, depth: int) -> Any:
    elements, contents = [], []
    for child in (
        frame.child_frames[:MAX_FRAMES] if options.process_iframes and depth < MAX_FRAME_DEPTH else ()
    ):
        if await _has_text(child) or child.child_frames:
            with contextlib.suppress(Error):  # It has gone meanwhile.
                element, inner = await child.frame_element(), await _serialize(child, options, depth + 1)
                elements.append(element)
                contents.append(inner["html"])
    given = {
        "flatten": options.flatten_shadow_dom,
        "frames": elements,
        "contents": contents,
        "isFrame": depth > 0,
    }
    return await frame.evaluate(scripts.read("serialize"), given)


async def _has_text(frame: Frame) -> bool:
    if not frame.url or frame.url.startswith("chrome-error:"):
        return False
    try:
        return bool(await asyncio.wait_for(frame.evaluate(_HAS_TEXT), FRAME_SECONDS))
    except (Error, TimeoutError):
        return False
