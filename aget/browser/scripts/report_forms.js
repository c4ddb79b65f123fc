// Tells aget of the page's forms as they are used. It runs apart from the page's scripts, and changes nothing.
(searches) => {
  if (globalThis.isListening) return;
  globalThis.isListening = true;
  const fieldsOf = (form) => [...Reflect.get(HTMLFormElement.prototype, "elements", form)];
  // Those that any way of sending the form would include.
  const names = (form) => fieldsOf(form)
    .filter((field) => field.name && !field.disabled && field.matches("select, textarea, input"))
    .filter((field) => (/checkbox|radio/.test(field.type) ? field.checked : !/submit|button|reset|image|file|multiple/.test(field.type)))
    .map((field) => field.name);
  const report = (event) => {
    const [target] = event.composedPath();
    const form = target.form instanceof HTMLFormElement ? target.form : event.composedPath().find((node) => node instanceof HTMLFormElement);
    const isSearch = !!form && searches(form, event.submitter ?? null);
    const others = [...new Set([...document.querySelectorAll("form"), form])].filter((each) => each && !searches(each, null));
    globalThis.agetForms?.(JSON.stringify({
      isSearch,
      isSubmitted: event.type === "submit" && !isSearch,
      isByHand: event.isTrusted && /down$/.test(event.type),
      forms: others.map(names),
    }));
  };
  for (const type of ["pointerdown", "keydown", "input", "submit", "formdata"]) addEventListener(type, report, true);
}
