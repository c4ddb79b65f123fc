"""How a reply is shown. What is stored does not depend on it."""

from typing import Any, Literal

from aget.jobs.declaration import option, option_group


@option_group
class Showing:
    brief: bool = option(
        "For a model: every word, with short links, images as their descriptions and a small envelope.",
        default=False,
    )
    links: Literal["absolute", "short", "none"] | None = option(
        "Write links whole, relative to their page, or as their text.",
        default=None,
        shown_default="absolute; with --brief short, and a repeated link as its text",
        tools="get read",
    )

    @property
    def changes_text(self) -> bool:
        return self.brief or self.links in ("short", "none")

    def step_options(self) -> dict[str, Any]:
        """What a suggested command needs in order to show the same text."""
        return {"brief": self.brief, "links": self.links}


WHOLE = Showing()
