// Keeps keys from every element of a document but one, wherever a script moves the focus.
(lifetimeMs) => {
  const stop = new AbortController();
  const guard = { field: null, hasStopped: false, release: () => stop.abort() };
  // It ends by itself too, so that the user's tab still works if aget is killed.
  const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(lifetimeMs)]);
  const judge = (event) => {
    if (!event.isTrusted || event.composedPath().includes(guard.field)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    guard.hasStopped ||= event.type !== "keyup";
  };
  for (const type of ["keydown", "keypress", "beforeinput", "textInput", "keyup"]) addEventListener(type, judge, { capture: true, signal });
  return guard;
}
