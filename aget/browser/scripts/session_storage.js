// Playwright's storage state has no sessionStorage.
(byOrigin) => {
  for (const [name, value] of Object.entries(byOrigin[location.origin] ?? {})) {
    if (sessionStorage.getItem(name) === null) sessionStorage.setItem(name, value);
  }
}
