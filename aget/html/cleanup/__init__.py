"""Named clean-up stages. `prepare` runs before the main content is chosen, and `shape` on what is left."""

from aget.html.cleanup import (
    code,
    controls,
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
    tabs,
)
from aget.html.model.page import PageModel
from aget.html.tree import Element
from aget.jobs.backend import BackendOptions


def prepare(page: PageModel, options: BackendOptions, for_main_content: bool) -> list[str]:
    """Leave what a reader can see or unfold, and give warnings. The chosen elements always stay."""
    formulas.reduce_to_tex(page)
    icons.spell_out_in_cells(page)
    invisible.remove_machinery(page)
    images.find_real_addresses(page)
    invisible.open_noscript(page)
    tabs.label_panels(page)
    if options.remove_consent_popups:
        overlays.remove_consent_banners(page)
    page.remove(page.hiding)
    if options.form_values:
        forms.spell_out_values(page)
    warnings = [forms.LEFT_OUT] if for_main_content and forms.holds_a_record(page) else []
    if for_main_content:
        menus.remove_menus(page)
    controls.remove_controls(page)
    controls.remove_permalinks(page)
    controls.remove_icon_names(page)
    roles.restore_tags(page)
    code.flatten_blocks(page)
    return warnings


def shape(root: Element) -> None:
    """Restate in plain elements what the page says through classes and typography."""
    invisible.remove_invisible_characters(root)
    notes.mark_footnotes(root)
    notes.quote_admonitions(root)
    prose.mark_signatures(root)
    prose.spell_out_scripts(root)
    prose.part_labels(root)
