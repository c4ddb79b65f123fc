// What a person sees of a document, its open shadow roots and its own frames: controls, their names and their ids.
// aget holds the result by a handle, so the page gains no global and no attribute.
(firstId) => {
  const { call, get, is, attribute, parentOf, boxOf } = include("nodes");
  const closest = (node, selector) => call(node, "closest", selector);
  const squeeze = (text) => (text ?? "").replace(/[\u200b\ufeff\ue000-\uf8ff]/g, "").replace(/\s+/g, " ").trim();

  const FIELD = "input, select, textarea";
  const TICK = "input[type=checkbox i], input[type=radio i]";
  const SECRET = "input[type=password i], [autocomplete*=password i], [autocomplete~=one-time-code i]";
  const ROW = "tr, li, article, [role=row], [role=listitem]";
  const ROLES = {
    link: "link", button: "button", tab: "tab", checkbox: "checkbox", switch: "checkbox", radio: "radio",
    menuitemcheckbox: "checkbox", menuitemradio: "radio", menuitem: "option", option: "option", treeitem: "option",
    combobox: "menu", slider: "slider", textbox: "field", searchbox: "field",
  };

  const childrenOf = (node) => {
    if (is(node, "iframe, frame")) return node.contentDocument?.body ? [node.contentDocument.body] : [];
    if (is(node, "details:not([open])")) return [...node.querySelectorAll(":scope > summary")];
    if (is(node, "select, textarea, video, audio, canvas, object")) return [];
    const assigned = is(node, "slot") ? node.assignedNodes() : [];
    return assigned.length ? assigned : [...(get(node, "shadowRoot")?.childNodes ?? get(node, "childNodes"))];
  };

  const visibilityOf = include("visibility");
  const isHidden = (node, style) => visibilityOf(node, style) === "gone";
  const isShown = (node) => node.checkVisibility({ visibilityProperty: true }) && !isHidden(node);

  const kindOf = (node, style = getComputedStyle(node)) => {
    if (style.visibility !== "visible") return null;
    if (is(node, "input")) {
      if (["submit", "button", "reset", "image"].includes(node.type)) return "button";
      if (is(node, SECRET)) return "password";
      return ["text", "search", "email", "url", "tel"].includes(node.type) ? "field" : node.type;
    }
    if (is(node, "select")) return "select";
    if (is(node, "textarea") || (node.isContentEditable === true && !node.parentElement?.isContentEditable)) return "field";
    // A styled checkbox is often a label whose input is hidden.
    if (is(node, "label") && node.control) return is(node.control, TICK) && !isShown(node.control) ? node.control.type : null;
    const role = attribute(node, "role");
    if (role === "menu" && is(node, "[aria-haspopup], [aria-expanded]")) return "menu";
    if (Object.hasOwn(ROLES, role)) return ROLES[role] === "option" && is(node, "a[href]") ? "link" : ROLES[role];
    if (is(node, "a[href]")) return "link";
    if (is(node, "button, summary")) return "button";
    if (is(node, "html, body, label, svg *") || closest(node, "label")?.control) return null;
    if (is(node, "[onclick], [aria-haspopup]:not([aria-haspopup=false])")) return "button";
    return style.cursor === "pointer" && parentOf(node) && getComputedStyle(parentOf(node)).cursor !== "pointer" ? "button" : null;
  };

  // The visible words in an element, without those of the controls in it.
  const wordsIn = (node) => {
    const collect = (parent, seen) => childrenOf(parent).map((child) => {
      if (child.nodeType === Node.TEXT_NODE) return seen === "mute" ? "" : child.data;
      if (child.nodeType !== Node.ELEMENT_NODE) return "";
      const own = getComputedStyle(child), inner = visibilityOf(child, own);
      if (inner === "gone" || kindOf(child, own) || is(child, "svg, [role=menu], [role=listbox]")) return " ";
      return own.display === "inline" && !is(child, "br") ? collect(child, inner) : ` ${collect(child, inner)} `;
    }).join("");
    return squeeze(collect(node, getComputedStyle(node).visibility === "visible" ? visibilityOf(node) : "mute"));
  };

  // Every name that the control goes by, the best first.
  const namesOf = (node) => {
    const root = Node.prototype.getRootNode.call(node);
    const labelledBy = (attribute(node, "aria-labelledby") ?? "").split(/\s+/)
      .map((id) => (id && root.getElementById?.(id)) || null).filter(Boolean).map((by) => wordsIn(by) || by.textContent).join(" ");
    const said = ["aria-label", "placeholder", "aria-placeholder", "title", "alt"].map((name) => attribute(node, name));
    const labels = [...((is(node, `${FIELD}, button`) && node.labels) || [])].map((label) => wordsIn(label)
      || label.querySelector("img")?.alt || (label.contains(node) ? "" : label.textContent));
    let names;
    if (is(node, "input") && kindOf(node) === "button") names = [node.value, ...said, node.type];
    else if (is(node, FIELD) || node.isContentEditable === true) {
      const beside = is(node, TICK) && node.nextElementSibling?.localName === "label" ? wordsIn(node.nextElementSibling) : "";
      names = [...labels, labelledBy, beside, ...said, attribute(node, "name")];
    } else names = [wordsIn(node), ...labels, labelledBy, ...said];
    names = names.map(squeeze).filter(Boolean);
    // A sign such as "×" says less than its label.
    const worded = names.filter((name) => /[\p{L}\p{N}]/u.test(name));
    return worded.length ? [...new Set([...worded, ...names])] : [...names, iconName(node)].filter(Boolean);
  };
  const iconName = (node) => {
    const inner = node.querySelector("img[alt]:not([alt='']), [aria-label], [title]");
    const tooltip = [...node.attributes].find(({ name }) => /^data-.*(tooltip|tip|title)(-content)?$/.test(name));
    const icon = [node, ...node.querySelectorAll("svg, i, span")].map((each) => attribute(each, "class")).join(" ");
    return [
      inner && (attribute(inner, "alt") ?? attribute(inner, "aria-label") ?? attribute(inner, "title")),
      tooltip?.value, node.querySelector("a, button, input") ? "" : node.innerText,
      icon.match(/(?:icon|\bfa|\bbi|\bmdi|lucide)-([\w-]+)/)?.[1], attribute(node, "id"),
      node.pathname?.split("/").findLast(Boolean),
    ].map(squeeze).find(Boolean);
  };

  const shownElements = () => {
    const found = [], waiting = [document.documentElement];
    while (waiting.length) {
      const node = waiting.pop();
      if (node?.nodeType !== Node.ELEMENT_NODE || isHidden(node)) continue;
      found.push(node);
      for (const child of childrenOf(node).reverse()) waiting.push(child);
    }
    return found;
  };

  // Scripts reuse an element for another row or purpose. It is then another control, and gets another id.
  const identity = (node, name) => {
    const row = is(node, "a[href]:not([href^='#'], [href^=javascript i])") ? null : closest(node, ROW) ?? likeSiblings(node);
    const texts = row && document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    let lead = "";
    while (texts?.nextNode() && !(lead = squeeze(texts.currentNode.data)));
    return JSON.stringify([name ?? namesOf(node)[0] ?? "", attribute(node, "href"), lead]);
  };
  const likeSiblings = (node) => {
    for (let row = get(node, "parentElement"), up = 0; row && up < 3; row = get(row, "parentElement"), up++) {
      const isLike = (other) => other?.localName === row.localName && attribute(other, "class") === attribute(row, "class");
      if (isLike(row.nextElementSibling) || isLike(row.previousElementSibling)) return row;
    }
    return null;
  };
  const ids = new WeakMap(), known = new Map();
  const forgotten = new FinalizationRegistry((id) => known.delete(id));
  let count = firstId ?? 0;
  const idOf = (node, name) => {
    const now = identity(node, name);
    if (known.get(ids.get(node))?.identity !== now) {
      known.delete(ids.get(node));
      ids.set(node, ++count);
      known.set(count, { node: new WeakRef(node), identity: now });
      forgotten.register(node, count);
    }
    return ids.get(node);
  };
  const byId = (id) => {
    const node = known.get(id)?.node.deref();
    return node?.isConnected && node.ownerDocument.defaultView && identity(node) === known.get(id).identity ? node : null;
  };

  return {
    is, attribute, get, closest, boxOf, squeeze, childrenOf, visibilityOf, isShown,
    kindOf, wordsIn, namesOf, shownElements, idOf, byId,
    // The fields that were given sensitive text.
    masked: new WeakSet(),
    // The lines of each admitted frame of another origin, by its element.
    framed: new Map(),
  };
}
