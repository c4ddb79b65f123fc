// Submits the element's form as its button would. Gives false if the browser's validation objects.
(element) => {
  const form = element instanceof HTMLFormElement ? element : element.form ?? element.closest("form");
  const button = element !== form && ["submit", "image"].includes(element.type) ? element : null;
  // A form's fields hide its own properties when they share a name.
  const { checkValidity, requestSubmit, hasAttribute } = HTMLFormElement.prototype;
  if (!hasAttribute.call(form, "novalidate") && !button?.formNoValidate && !checkValidity.call(form)) return false;
  requestSubmit.call(form, button);
  return true;
}
