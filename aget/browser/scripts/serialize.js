// The document as HTML, with what its style sheets hide marked. It changes nothing in the page.
({ flatten, frames, contents, isFrame }) => {
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const RAW = new Set(["script", "style"]);
  const NEVER_SHOWN = new Set("head title meta link base script style template source track option".split(" "));
  const escape = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
  const parts = [];
  let shadowText = false;
  const isHidden = (element, name) => {
    if (NEVER_SHOWN.has(name) || element.namespaceURI !== document.documentElement.namespaceURI) return false;
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility !== "visible") return true;
    const hasText = element.firstChild?.nodeType === Node.TEXT_NODE && element.firstChild.data.trim();
    if (hasText && (parseFloat(style.fontSize) < 3 || style.color === style.backgroundColor)) return true;
    if (style.position !== "absolute" && style.position !== "fixed") return false;
    const box = element.getBoundingClientRect();
    const isClipped = box.width <= 1 && box.height <= 1 && style.overflow === "hidden";
    return isClipped || box.right + scrollX < -500 || box.bottom + scrollY < -500;
  };
  const childrenOf = (element, name) => {
    if (element.shadowRoot && flatten) return element.shadowRoot.childNodes;
    const own = element.shadowRoot ? [...element.shadowRoot.childNodes] : [];
    shadowText ||= own.some((node) => !RAW.has(node.localName) && node.nodeType !== 8 && node.textContent.trim());
    return name === "slot" && element.assignedNodes?.().length ? element.assignedNodes() : element.childNodes;
  };
  const waiting = [[isFrame ? document.body : document.documentElement, false]];
  while (waiting.length) {
    const [node, inHidden] = waiting.pop();
    if (typeof node === "string") parts.push(node);
    else if (node?.nodeType === Node.TEXT_NODE) parts.push(escape(node.data));
    if (node?.nodeType !== Node.ELEMENT_NODE || node.localName === "noscript") continue;
    const frame = frames.indexOf(node);
    const name = frame >= 0 || (isFrame && node === document.body) ? "div" : node.localName;
    const hidden = !inHidden && isHidden(node, name);
    parts.push(`<${name}${hidden ? " data-aget-hidden" : ""}`);
    for (const { name: key, value } of frame >= 0 ? [] : node.attributes) {
      const absolute = isFrame && (key === "href" || key === "src") && typeof node[key] === "string";
      if (key !== "value" || name !== "input") parts.push(` ${key}="${escape(absolute ? node[key] : value)}"`);
    }
    parts.push(">");
    if (VOID.has(name)) continue;
    if (frame >= 0) parts.push(contents[frame]);
    else if (RAW.has(name)) parts.push(node.textContent.replace(/<\/(?=script|style)/gi, "<\\/"));
    waiting.push([`</${name}>`]);
    const children = frame >= 0 || RAW.has(name) ? [] : childrenOf(node, name);
    for (let index = children.length; index--; ) waiting.push([children[index], inHidden || hidden]);
  }
  return {
    html: parts.join(""),
    url: location.href,
    status: performance.getEntriesByType("navigation")[0]?.responseStatus || null,
    shadowText,
  };
}
