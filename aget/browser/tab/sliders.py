"""Sets a slider with its keys, since many tell their application of a value only after a key or a drag."""

import asyncio
import math

from aget.browser.settle import POLL_SECONDS
from aget.browser.tab import typed_values
from aget.browser.tab.refusals import not_supported
from aget.browser.tab.typist import Typist

MAX_KEYS = 1000
# How often to look for the effect of a key.
LOOKS = 5

# It stops one step short, which leaves the last step to a real key.
_JUMP = """(node, wanted) => {
  if (!node.matches("input[type=range i]")) return true;
  const trial = node.cloneNode();
  trial.value = wanted;
  if (Math.abs(trial.value - wanted) > 1e-9) return false;
  if (node.step !== "any") trial[wanted > node.value ? "stepDown" : "stepUp"]();
  Reflect.set(HTMLInputElement.prototype, "value", trial.value, node);
  for (const type of node.step === "any" ? ["input", "change"] : ["input"]) {
    node.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }
  return true;
}"""


async def slide(typist: Typist, text: str) -> None:
    now, low, high = await typist.ask("sliderOf")
    if now is None:
        raise not_supported("The slider does not tell its value.", "Use drag, or press ArrowRight in it.")
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    fitting = [number for number in map(float, typed_values.numbers_in(text)) if low <= number <= high]
    if not fitting:
        raise not_supported(f"The slider takes a number from {low:.12g} to {high:.12g}.", "Give one.")
    # Where both readings fit, a point is a decimal point, as in the slider's own value.
    wanted = max(fitting) if "," in text else min(fitting)
    if _is_at(now, wanted):
        return
    between = "The value lies between two steps of the slider."
    if not await typist.field.evaluate(_JUMP, wanted):
        raise not_supported(between, "Give the value of a step.")
    now, left = (await typist.ask("sliderOf"))[0], MAX_KEYS
    # Large steps go on until they pass the value. Sliders that run leftwards or upright differ in their keys.
    pairs = [("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown")]
    has_moved, is_large = False, False
    while pairs and not _is_at(now, wanted):
        if (left := left - 1) < 0:
            raise not_supported(
                f"The value is more than {MAX_KEYS} keys away.", "Drag the slider nearer first."
            )
        before, (more, less) = now, pairs[0]
        now = await _after_key(typist, more if wanted > now else less, now)
        has_passed = (wanted - before) * (wanted - now) < 0
        is_backwards = (now - before) * (wanted - before) < 0
        if now == before or (is_large and (has_passed or is_backwards)):
            pairs, is_large = pairs[1:], False
        elif is_backwards:
            pairs[0] = less, more
        elif has_passed and not _is_at(now, wanted):
            raise not_supported(between, "It is now at a step beside it.")
        elif not has_moved:
            has_moved, is_large = True, abs(wanted - now) > 20 * abs(now - before)
            pairs = [("PageUp", "PageDown"), *pairs] if is_large else pairs
    if not _is_at(now, wanted):
        raise not_supported("Keys did not move the slider to the value.", "Use drag.")


def _is_at(now: float, wanted: float) -> bool:
    return math.isclose(now, wanted, abs_tol=1e-9)


async def _after_key(typist: Typist, key: str, before: float) -> float:
    await typist.press(key)
    for _ in range(LOOKS):
        if (now := (await typist.ask("sliderOf"))[0]) not in (before, None):
            return float(now)
        await asyncio.sleep(POLL_SECONDS)
    return before
