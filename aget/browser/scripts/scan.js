// Notes the rows in view, then scrolls the window and each inner scroller by a screen.
// A list whose rows vanish once they are passed recycles them, and `serialize` is left all that it showed.
async ({ flatten, isFirst, scrolls }, serialize) => {
  const MIN_ROWS = 2, MIN_PASSED = 2, MIN_SCROLLER_HEIGHT = 80, STRIDE = 0.9, MAX_DRAWING_MS = 2500;
  const KEY = Symbol.for("aget.lists");
  if (isFirst || !window[KEY]) window[KEY] = { byNode: new Map(), byPath: new Map() };
  const { byNode, byPath } = window[KEY];
  const { parts, text, top } = serialize({ flatten, frames: [], contents: [], outline: true });
  const page = document.scrollingElement ?? document.documentElement;
  const viewOf = (node) => node === page
    ? { origin: -scrollY, start: scrollY, height: innerHeight }
    : { origin: node.getBoundingClientRect().top - node.scrollTop, start: node.scrollTop, height: node.clientHeight };
  const isScroller = (node) => node.clientHeight >= MIN_SCROLLER_HEIGHT && node.scrollHeight > node.clientHeight + 1
    && /auto|scroll/.test(getComputedStyle(node).overflowY);
  const rowOf = (box, view) => {
    const { top, height } = box.node.getBoundingClientRect();
    const words = text.slice(box.textStart, box.textEnd).trim() || box.node.querySelector("img")?.src;
    const isPinned = /fixed|sticky/.test(getComputedStyle(box.node).position);
    const html = () => parts.slice(box.start, box.end).join("");
    return words && { node: box.node, words, place: top - view.origin, height, isPinned, html };
  };
  const byWords = (rows) => {
    const groups = new Map();
    for (const row of rows) groups.get(row.words)?.push(row) ?? groups.set(row.words, [row]);
    return groups;
  };
  const merge = (list, rows, view) => {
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
  const scrollers = [page], waiting = [[top, "", viewOf(page)]];
  let recycles = false;
  while (waiting.length) {
    let [{ node, children }, path, view] = waiting.pop();
    if (node !== page && isScroller(node)) {
      scrollers.push(node);
      view = viewOf(node);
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
  const unfinished = scrollers.filter((node) => {
    const { start, height } = viewOf(node);
    if (!scrolls) return start + height < node.scrollHeight - 1;
    node.scrollBy({ top: node === page ? height : height * STRIDE, behavior: "instant" });
    return viewOf(node).start > start;
  });
  // The page hears of a scroll only when it is next drawn, which a hidden tab never is.
  if (scrolls && !document.hidden) {
    await new Promise((done) => {
      requestAnimationFrame(() => requestAnimationFrame(done));
      setTimeout(done, MAX_DRAWING_MS);
    });
  }
  return { hasMore: unfinished.length > 0, recycles };
}
