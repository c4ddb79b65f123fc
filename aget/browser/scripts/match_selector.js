// The matches in the document and its open shadow roots, by the browser's own CSS; null if it is not CSS.
(selector) => {
  const search = (root) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? search(shadowRoot) : [])),
  ];
  try {
    const matches = search(document);
    return { count: matches.length, first: matches[0] };
  } catch {
    return { count: null };
  }
}
