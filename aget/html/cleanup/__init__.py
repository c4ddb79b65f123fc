"""Named clean-up stages. `prepare` runs before the main content is chosen, and `shape` on what is left."""

from aget.html.cleanup import (
    code,
    controls,
    drawings,
    forms,
    formulas,
    icons,
    images,
    invisible,
    menus,
    notes,
    overlays,
    prose,
    roles,
    statuses,
    styling,
    tables,
    tabs,
)
from aget.html.model.page import PageModel
from aget.html.tree import Element
from aget.jobs.backend import BackendOptions


def prepare(page: PageModel, options: BackendOptions, for_main_content: bool) -> list[str]:
    """Leave what a reader can see or unfold, and give warnings. The chosen elements always stay.

    A stage may remove only what nobody sees, or what it says in another way. The rest it sets aside.
    """
    formulas.reduce_to_tex(page)
    tables.restore(page)
    icons.spell_out_in_cells(page)
    drawings.spell_out(page)
    statuses.spell_out(page)
    invisible.remove_machinery(page)
    images.find_real_addresses(page)
    invisible.open_noscript(page)
    tabs.label_panels(page)
    warnings = forms.spell_out(page, options.form_values)
    if options.remove_consent_popups:
        page.set_aside(overlays.find_banners(page), "navigation", "remove_consent_popups" in options.given)
    page.remove(page.hiding)
    page.set_aside(page.dialogs, "part", "remove_overlay_elements" in options.given)
    if for_main_content:
        menus.set_menus_aside(page)
    controls.set_controls_aside(page)
    controls.remove_permalinks(page)
    controls.remove_icon_names(page)
    roles.restore_tags(page)
    code.flatten_blocks(page)
    styling.restate(page)
    return warnings


def shape(root: Element) -> None:
    """Restate in plain elements what the page says through classes and typography."""
    invisible.remove_invisible_characters(root)
    notes.mark_footnotes(root)
    notes.quote_admonitions(root)
    prose.mark_signatures(root)
    prose.spell_out_scripts(root)
