// The computed values that bear on what an element's text says, where its tag or its parent does not give them.
(() => {
  const BLOCKS = new Set(`address article aside blockquote body center dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section summary ul`.split(/\s+/));
  const OWN_LAYOUT = /^(t(able|head|body|foot|r|d|h)|col(group)?|caption|img|svg|input|select|textarea|br|slot)$/;
  const MONOSPACE = /mono(?!type)|courier|consol|menlo|monaco/i;
  // These have a tint behind them, and may still be part of a word.
  const PADDED = /^(code|kbd|samp|mark|em|b|strong)$/;
  const MIN_GAP = 3;
  const whiteSpace = ({ whiteSpaceCollapse: spaces, textWrapMode }) =>
    ({ collapse: "normal", "preserve-breaks": "pre-line" })[spaces] ?? (textWrapMode === "nowrap" ? "pre" : "pre-wrap");
  const touches = (other, edge) => other && (other.nodeType !== Node.TEXT_NODE || edge.test(other.data));

  // Returns the text for the attribute, and the values that the element's children inherit.
  return (node, name, style, above) => {
    const inherited = {
      "white-space": whiteSpace(style),
      "font-family": MONOSPACE.test(style.fontFamily) ? "monospace" : "serif",
      "user-select": style.userSelect === "none" ? "none" : "auto",
    };
    const own = Object.entries(inherited).filter(([key, value]) => value !== above?.[key]);
    const { display } = style;
    const isUsual = BLOCKS.has(name) ? /^(block|list-item|flow-root)$/.test(display) : display === "inline";
    if (!isUsual && display !== "none" && !OWN_LAYOUT.test(name)) own.push(["display", display]);
    if (style.textDecorationLine.includes("line-through")) own.push(["text-decoration", "line-through"]);
    if (display !== "inline" && style.float !== "none") own.push(["float", style.float]);
    if (display !== "inline" && style.position === "absolute" && name === "span") own.push(["position", "absolute"]);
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
      const drawn = ["::marker", "::before"].map((part) => getComputedStyle(node, part).content);
      const label = drawn.find((content) => content.includes("counter"));
      if (label) own.push(["content", label]);
    }
    return [own.map((pair) => pair.join(":")).join(";"), inherited];
  };
})()
