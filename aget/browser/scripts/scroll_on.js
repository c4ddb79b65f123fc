// Scrolls the window and each inner scroller one step on, and tells whether any could move.
// A step is a screen with `everyScreen`. Otherwise it leads to the next place that may load something.
async ({ everyScreen, scrolls, rewinds }) => {
  const OVERLAP = 0.1, MAX_DRAWING_MS = 2500, MAX_PLACEHOLDER_CHARS = 40;
  const { page, elements, isContent, viewOf, blanksOf, isScroller } = include("layout");
  const timers = window[Symbol.for("aget.timers")];
  const awaited = (timers?.awaited() ?? []).filter((node) => node.isConnected && isContent(node)
    && node.textContent.trim().length <= MAX_PLACEHOLDER_CHARS && !Element.prototype.matches.call(node, "img, video, h1, h2, h3, h4, h5, h6, a, :has(img)"));
  const mayLoad = (node) => everyScreen || awaited.length > 0 || (timers?.hearsScrolling(node) ?? true);
  const all = [page, ...elements.filter((node) => mayLoad(node) && isScroller(node) && (everyScreen || isContent(node)))];
  if (!everyScreen && all.length === 1 && !mayLoad(page)) return { hash: 0, length: 0, hasMore: false };
  const nextPlace = (node) => {
    const { origin, start, height } = viewOf(node), screen = start + height * (1 - OVERLAP);
    if (rewinds) return 0;
    if (everyScreen) return node === page ? start + height : screen;
    const places = awaited.filter((target) => node.contains(target) || target.getRootNode() !== document)
      .map((target) => target.getBoundingClientRect().top - origin).filter((top) => top >= start + height)
      .map((top) => top - height / 2);
    if (timers?.hearsScrolling(node) ?? true) places.push(node.scrollHeight);
    if (!places.length || start + height >= node.scrollHeight - 1) return start;
    const blank = blanksOf(node).blanks.find(({ bottom }) => bottom > start + height);
    return Math.min(...places, blank ? Math.max(screen, blank.top - height * OVERLAP) : Infinity);
  };
  const moves = all.map((node) => [node, Math.min(nextPlace(node), node.scrollHeight - viewOf(node).height)])
    .filter(([node, top]) => (rewinds ? viewOf(node).start > 0 : top > viewOf(node).start + 1));
  let hash = 0;
  const text = [document.body, ...elements.map((node) => node.shadowRoot)].map((root) => root?.textContent).join("");
  for (let index = 0; index < text.length; index++) hash = (hash * 31 + text.charCodeAt(index)) | 0;
  const seen = { hash, length: all.reduce((sum, node) => sum + node.scrollHeight, 0), hasMore: moves.length > 0 };
  const passed = ([node]) => (viewOf(node).start + viewOf(node).height) / node.scrollHeight;
  if (!scrolls) return { ...seen, passed: 100 * Math.min(1, ...moves.map(passed)) };
  seen.hasMore = moves.filter(([node, top]) => {
    const { start } = viewOf(node);
    node.scrollTo({ top, behavior: "instant" });
    return viewOf(node).start !== start;
  }).length > 0;
  // The page hears of a scroll only when it is next drawn, which a hidden tab never is.
  if (seen.hasMore && !document.hidden) {
    await new Promise((done) => {
      requestAnimationFrame(() => requestAnimationFrame(done));
      (timers?.sleep(MAX_DRAWING_MS) ?? new Promise((late) => setTimeout(late, MAX_DRAWING_MS))).then(done);
    });
  }
  return seen;
}
