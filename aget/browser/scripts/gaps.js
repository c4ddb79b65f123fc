// Tells how much of its lists and grids the page has not drawn, and `scan` has not collected.
() => {
  const MIN_BLANK_SHARE = 0.3, MIN_BLANK_SCREENS = 1, MIN_CLIPPED_SCREENS = 20;
  const { page, timers, elements, isContent, viewOf, isScroller, blanksOf } = include("layout");
  const kept = [...(window[Symbol.for("aget.lists")]?.byNode.values() ?? [])].filter((list) => list.recycles);
  const gaps = [], counted = [];
  const numbers = (grid, name) => [...grid.querySelectorAll(`[${name}]`)].map((node) => +node.getAttribute(name));
  for (const grid of elements.filter((node) => node.ariaRowCount || node.ariaColCount)) {
    if (!isContent(grid.closest("canvas") ?? grid)) continue;
    const passed = kept.filter((list) => grid.contains(list.node)).flatMap((list) => list.rows);
    const rows = new Set([...numbers(grid, "aria-rowindex"), ...passed.map((row) => row.index)].filter(Boolean)).size;
    const columns = new Set([...numbers(grid, "aria-colindex"), ...passed.flatMap((row) => row.columns ?? [])].filter(Boolean)).size;
    const [rowCount, columnCount] = [+grid.ariaRowCount, +grid.ariaColCount];
    // Grids differ in whether they number their header.
    if (rows && rowCount > 0) counted.push(grid);
    if (rows && rows < rowCount - 1) gaps.push({ kind: "rows", held: rows, all: rowCount });
    const isMerged = grid.querySelector("[aria-colspan]:not([aria-colspan='1']), [colspan]:not([colspan='1'])");
    if (columns && columns < columnCount && !isMerged) gaps.push({ kind: "columns", held: columns, all: columnCount });
  }
  // An editor may draw its own scroll bar beside a box that clips its lines.
  const isClipped = (node) => node.clientHeight > 0 && node.scrollHeight > node.clientHeight * MIN_CLIPPED_SCREENS
    && getComputedStyle(node).overflowY === "hidden";
  const editors = [...document.querySelectorAll("textarea, [role=textbox]")].map((field) => field.parentElement);
  const clipped = editors.flatMap((editor) => [...editor.querySelectorAll(":scope > *")]).filter(isClipped);
  const hears = (node) => timers?.hearsScrolling(node) ?? true;
  for (const node of new Set([...[page].filter(hears), ...elements.filter((each) => hears(each) && isScroller(each)), ...clipped])) {
    if (node !== page && !isContent(node)) continue;
    if (counted.some((grid) => grid.contains(node) || node.contains(grid))) continue;
    if (kept.some((list) => node.contains(list.node))) continue;
    const { blanks, hasRows } = blanksOf(node), blank = blanks.reduce((sum, { top, bottom }) => sum + bottom - top, 0);
    const isLarge = blank > node.scrollHeight * MIN_BLANK_SHARE && blank > viewOf(node).height * MIN_BLANK_SCREENS;
    if (hasRows && isLarge) {
      const held = Math.ceil(100 - (100 * blank) / node.scrollHeight);
      gaps.push({ kind: clipped.includes(node) ? "clipped" : "share", held, all: 100 });
    }
  }
  return gaps;
}
