// Whether a person sees an element, given the boxes around it. A body may hide until its page is ready.
((visibilityOf, { parentOf }) => (element) => {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  for (let node = element; node && node !== document.body; node = parentOf(node)) {
    if (/gone|clear/.test(visibilityOf(node))) return false;
  }
  return true;
})(include("visibility"), include("nodes"))
