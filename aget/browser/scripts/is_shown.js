// Whether a person sees an element, given the boxes around it. A body may hide until its page is ready.
((visibilityOf) => (element) => {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  // A form's field may be named like a property.
  const above = (node) => Reflect.get(Node.prototype, "parentElement", node) ?? node.parentNode?.host;
  for (let node = element; node && node !== document.body; node = above(node)) {
    if (/gone|clear/.test(visibilityOf(node))) return false;
  }
  return true;
})(include("visibility"))
