// The computed values that bear on what an element's text says, where its tag or its parent does not give them.
(() => {
  const BLOCKS = new Set(`address article aside blockquote body center dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section summary ul`.split(/\s+/));
  const OWN_LAYOUT = /^(t(able|head|body|foot|r|d|h)|col(group)?|caption|img|svg|input|select|textarea|br|slot)$/;
  const MONOSPACE = /mono(?!type)|courier|consol|menlo|monaco/i;
  // These have a tint behind them, and may still be part of a word.
  const PADDED = /^(code|kbd|samp|mark|em|b|strong)$/;
  const NUMBER = /^\s*\d[\d\s]*$/, MIN_GAP = 3;
  const whiteSpace = (style) => ({ collapse: "normal", "preserve-breaks": "pre-line" })[style.whiteSpaceCollapse]
    ?? (style.textWrapMode === "nowrap" ? "pre" : "pre-wrap");
  const touches = (other, edge) => other && (other.nodeType !== Node.TEXT_NODE || edge.test(other.data));

  // Returns the text for the attribute, and the `white-space` that the element's children inherit.
  // Each value that is read costs time, so most are read only where they can matter.
  return (node, name, style, above) => {
    const spaces = whiteSpace(style), own = [], { display } = style;
    if (spaces !== (above ?? "normal")) {
      own.push(["white-space", spaces], ["font-family", MONOSPACE.test(style.fontFamily) ? "monospace" : "serif"]);
    }
    // This may be the number of a line.
    if (/^(span|div|a)$/.test(name) && NUMBER.test(node.firstChild?.data ?? node.firstChild?.firstChild?.data ?? "")) {
      own.push(...[["user-select", style.userSelect], ["position", style.position]].filter(([, value]) => /none|absolute/.test(value)));
    }
    const isUsual = BLOCKS.has(name) ? /^(block|list-item|flow-root)$/.test(display) : display === "inline";
    if (!isUsual && display !== "none" && !OWN_LAYOUT.test(name)) own.push(["display", display]);
    if (style.textDecorationLine.includes("line-through")) own.push(["text-decoration", "line-through"]);
    if (display !== "inline" && style.float !== "none") own.push(["float", style.float]);
    for (const [side, other, edge] of [["left", node.previousSibling, /\S$/], ["right", node.nextSibling, /^\S/]]) {
      if (!display.startsWith("inline") || !touches(other, edge)) continue;
      const gap = parseFloat(style[`margin-${side}`]) + (PADDED.test(name) ? 0 : parseFloat(style[`padding-${side}`]));
      if (gap >= MIN_GAP) own.push([`margin-${side}`, `${Math.round(gap)}px`]);
    }
    // A heading that can be clicked may unfold what follows it.
    const isTitle = style.cursor === "pointer" && (/^(h[1-6]|legend|dt)$/.test(name) || node.querySelector?.(":scope > :is(h2, h3, h4)"));
    if (isTitle && name !== "a" && node.nextElementSibling?.checkVisibility() === false) own.push(["cursor", "pointer"]);
    if (/^[ou]l$/.test(name) && !/^(none|list-item)/.test(style.counterReset)) own.push(["counter-reset", style.counterReset]);
    if (name === "li") {
      const type = style.listStyleType, isNumbered = node.parentElement?.localName === "ol";
      if (isNumbered ? type !== "decimal" : !/^(disc|circle|square|none)$/.test(type)) own.push(["list-style-type", type]);
      const isCounted = isNumbered || (node.parentElement && getComputedStyle(node.parentElement).counterReset !== "none");
      const drawn = (isCounted ? ["::marker", "::before"] : []).map((part) => getComputedStyle(node, part).content);
      const label = drawn.find((content) => content.includes("counter"));
      if (label) own.push(["content", label]);
    }
    return [own.map((pair) => pair.join(":")).join(";"), spaces];
  };
})()
