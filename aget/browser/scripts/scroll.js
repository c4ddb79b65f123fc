// Scrolls the document, or its largest scrolling part if the document itself has nowhere to go.
(page, direction) => {
  const area = (node) => node.clientWidth * node.clientHeight;
  const overflows = (node) => node.scrollHeight > node.clientHeight + 1;
  const [part] = page.shownElements()
    .filter((node) => overflows(node) && (/auto|scroll/.test(getComputedStyle(node).overflowY) || node === node.ownerDocument.scrollingElement))
    .sort((a, b) => area(b) - area(a));
  if (!part) return;
  const step = part.clientHeight * 0.9;
  const top = { down: step, up: -step, bottom: part.scrollHeight, top: -part.scrollHeight }[direction];
  part.scrollBy({ top, behavior: "instant" });
}
