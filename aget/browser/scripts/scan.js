// Notes the rows that the page holds now, and tells whether a list recycles its rows.
// Such a list drops the rows that are passed, and `serialize` is left all that it showed.
({ flatten, isFirst }) => {
  const MIN_ROWS = 2, MIN_PASSED = 2;
  const serialize = include("serialize"), { page, viewOf, isScroller } = include("layout");
  const KEY = Symbol.for("aget.lists");
  if (isFirst || !window[KEY]) window[KEY] = { byNode: new Map(), byPath: new Map() };
  const { byNode, byPath } = window[KEY];
  const { parts, text, top } = serialize({ flatten, frames: [], contents: [], outline: true });
  const rowOf = (box, view) => {
    const { top, height } = box.node.getBoundingClientRect();
    const words = text.slice(box.textStart, box.textEnd).trim() || box.node.querySelector("img")?.src;
    const isPinned = /fixed|sticky/.test(getComputedStyle(box.node).position);
    const html = () => parts.slice(box.start, box.end).join("");
    return words && { node: box.node, words, place: top - view.origin, height, isPinned, html, index: +box.node.ariaRowIndex };
  };
  const byWords = (rows) => {
    const groups = new Map();
    for (const row of rows) groups.get(row.words)?.push(row) ?? groups.set(row.words, [row]);
    return groups;
  };
  // Rows that a grid numbers need no guessing.
  const mergeNumbered = (list, rows) => {
    const byIndex = new Map([...list.rows, ...rows].map((row) => [row.index, row]));
    list.rows = [...byIndex.values()].sort((a, b) => a.index - b.index);
    list.recycles = list.rows.length > rows.length;
  };
  const merge = (list, rows, view) => {
    if (rows.length && [...list.rows, ...rows].every((row) => row.index)) return mergeNumbered(list, rows);
    const before = byWords(list.rows), now = byWords(rows), gone = new Set(list.rows);
    const take = (old, row) => old && gone.delete(old) && (row.isPinned ? ((row.place = old.place), true) : true);
    const near = (row, slack) => (old) => gone.has(old) && Math.abs(old.place - row.place) <= slack;
    // A row may have shifted as its neighbours were measured, so its words count before its place.
    const changed = rows.filter((row) => {
      const twins = before.get(row.words) ?? [];
      const isUnique = twins.length === 1 && now.get(row.words).length === 1 && list.shown.has(twins[0]);
      return !take(isUnique ? twins[0] : twins.find(near(row, row.height / 2)), row);
    });
    for (const row of changed) take([...gone].find(row.isPinned ? (old) => old.node === row.node : near(row, 2)), row);
    // What vanished while it was in view was taken away, not recycled.
    const kept = [...gone].filter((row) => !list.shown.has(row) || (row.height && row.place < view.start));
    const passed = kept.filter((row) => list.shown.has(row));
    list.passed += passed.length > 1 ? passed.length : passed.filter((row) => row.height < view.height).length;
    list.rows = [...kept, ...rows].sort((a, b) => a.place - b.place);
    list.shown = new Set(rows);
    list.recycles = list.passed >= MIN_PASSED;
  };
  const waiting = [[top, "", viewOf(page)]];
  let recycles = false;
  while (waiting.length) {
    let [{ node, children }, path, view] = waiting.pop();
    if (isScroller(node)) view = viewOf(node);
    else if (node !== page && node.scrollTop > 0) {
      // A pane of pinned columns has no scroll bar, and is moved along with its neighbour.
      const origin = view.origin - node.scrollTop;
      view = { origin, start: node.getBoundingClientRect().top - origin, height: node.clientHeight };
    }
    // A page may replace the list's own element along with its rows.
    let list = byNode.get(node) ?? (byPath.get(path)?.node.isConnected ? null : byPath.get(path));
    if (list || children.length >= MIN_ROWS) {
      list ??= { rows: [], shown: new Set(), passed: 0 };
      list.node = node;
      byNode.set(node, list);
      byPath.set(path, list);
      merge(list, children.map((box) => rowOf(box, view)).filter(Boolean), view);
      recycles ||= list.recycles;
    }
    if (!list?.recycles) children.forEach((box, index) => waiting.push([box, `${path}/${index}`, view]));
  }
  return recycles;
}
