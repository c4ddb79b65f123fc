// The document as HTML, with what its style sheets hide marked. It changes nothing in the page.
// With `outline`, it tells `scan` where each element lies in the parts and in the text.
({ flatten, frames, contents, isFrame, outline, formValues }) => {
  const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
  const RAW = new Set(["script", "style"]);
  const NEVER_SHOWN = new Set("head title meta link base script style template source track option".split(" "));
  const escape = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
  const parts = [];
  let shadowText = false, text = "";
  const open = [{ children: [] }];
  const lists = outline ? null : window[Symbol.for("aget.lists")]?.byNode;
  if (lists) delete window[Symbol.for("aget.lists")];
  const isHidden = (element, name) => {
    if (NEVER_SHOWN.has(name) || element.namespaceURI !== document.documentElement.namespaceURI) return false;
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility !== "visible") return true;
    const hasText = element.firstChild?.nodeType === Node.TEXT_NODE && element.firstChild.data.trim();
    if (hasText && (parseFloat(style.fontSize) < 3 || style.color === style.backgroundColor)) return true;
    if (style.position !== "absolute" && style.position !== "fixed") return false;
    const box = element.getBoundingClientRect();
    const isClipped = box.width <= 1 && box.height <= 1 && style.overflow === "hidden";
    let { right, bottom } = box;
    // What has been scrolled past is not hidden.
    for (let node = element; node && Math.min(right, bottom) < -500; node = node.parentElement) {
      right += node.scrollLeft;
      bottom += node.scrollTop;
    }
    return isClipped || Math.min(right, bottom) < -500;
  };
  const childrenOf = (element, name) => {
    if (element.shadowRoot && flatten) return element.shadowRoot.childNodes;
    const own = element.shadowRoot ? [...element.shadowRoot.childNodes] : [];
    shadowText ||= own.some((node) => !RAW.has(node.localName) && node.nodeType !== 8 && node.textContent.trim());
    // A slot stands for the nodes that it is given.
    return name === "slot" && element.assignedNodes?.().length ? element.assignedNodes() : element.childNodes;
  };
  // A secret must not even reach the stored source.
  const isSecret = (field) =>
    /password|hidden|file/.test(field.type) || /password|one-time-code|cc-/.test(field.autocomplete);
  const stateOf = (field) => {
    const isFilled = field.localName === "input" && !isSecret(field) && /[^0 ]/.test(field.value);
    if (!formValues) return isFilled ? " data-aget-filled" : "";
    const value = field.localName === "input" && !isSecret(field) ? ` value="${escape(field.value)}"` : "";
    return value + (field.checked ? " checked" : "") + (field.selected ? " selected" : "");
  };
  const waiting = [[isFrame ? document.body : document.documentElement, false]];
  while (waiting.length) {
    const [node, inHidden] = waiting.pop();
    if (typeof node === "string") {
      parts.push(node);
      if (outline) Object.assign(open.pop(), { end: parts.length, textEnd: text.length });
    } else if (node?.nodeType === Node.TEXT_NODE) {
      parts.push(escape(node.data));
      if (outline) text += node.data;
    }
    if (node?.nodeType !== Node.ELEMENT_NODE || node.localName === "noscript") continue;
    const frame = frames.indexOf(node);
    const isBox = frame >= 0 || node.localName === "frameset";
    const name = node === document.body ? (isFrame ? "div" : "body") : isBox ? "div" : node.localName;
    if (outline && !VOID.has(name)) {
      const box = { node, start: parts.length, textStart: text.length, children: [] };
      open.at(-1).children.push(box);
      open.push(box);
    }
    // A crawl follows a frameset's frames as links.
    if (frame >= 0 && node.localName === "frame") parts.push(`<frame src="${escape(node.src)}"></frame>`);
    const hidden = !inHidden && isHidden(node, name);
    parts.push(`<${name}${hidden ? " data-aget-hidden" : ""}`);
    for (const { name: key, value } of frame >= 0 ? [] : node.attributes) {
      const absolute = isFrame && (key === "href" || key === "src") && typeof node[key] === "string";
      const isLive = (key === "value" && name === "input") || (formValues && /^(checked|selected)$/.test(key));
      if (!isLive) parts.push(` ${key}="${escape(absolute ? node[key] : value)}"`);
    }
    if (name === "input" || name === "option") parts.push(stateOf(node));
    parts.push(">");
    if (VOID.has(name)) continue;
    const rows = lists?.get(node)?.recycles && lists.get(node).rows;
    if (frame >= 0) parts.push(contents[frame]);
    else if (rows) parts.push(rows.map((row) => row.html()).join(""));
    else if (RAW.has(name)) parts.push(node.textContent.replace(/<\/(?=script|style)/gi, "<\\/"));
    waiting.push([`</${name}>`]);
    const children = frame >= 0 || rows || RAW.has(name) ? [] : childrenOf(node, name);
    for (let index = children.length; index--; ) waiting.push([children[index], inHidden || hidden]);
  }
  if (outline) return { parts, text, top: open[0].children[0] };
  return {
    html: parts.join(""),
    url: location.href,
    status: performance.getEntriesByType("navigation")[0]?.responseStatus || null,
    shadowText,
  };
}
