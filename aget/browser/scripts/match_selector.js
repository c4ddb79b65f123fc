// The matches in the document and its open shadow roots, by the browser's own CSS; null if it is not CSS.
(selector) => {
  const roots = [document, ...include("nodes").everything(document).map((node) => node.shadowRoot).filter(Boolean)];
  try {
    const matches = roots.flatMap((root) => [...root.querySelectorAll(selector)]);
    return { count: matches.length, first: matches[0] };
  } catch {
    return { count: null };
  }
}
