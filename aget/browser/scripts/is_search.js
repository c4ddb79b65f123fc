// Whether a form, sent by this button, only looks something up. GET alone does not show that.
(form, button) => {
  // A form's fields hide its own properties when they share a name.
  const attribute = (node, name) => node && Element.prototype.getAttribute.call(node, name);
  const fields = [...Reflect.get(HTMLFormElement.prototype, "elements", form)];
  const words = (...texts) => texts.join(" ").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/\P{L}+/gu, " ").toLowerCase();
  const LOOKS = new RegExp(
    "search|query|keyword|filte?r|suche|recherch|busca|búsq|pesquis|ricerca|zoek|szuka|поиск|найти|検索|搜索|검색"
    + "|(^| )(find|look ?up|sort|order ?by|per page|cerca|sök|søk|søg)( |$)",
  );
  const ACTS = new RegExp(
    "(^| )(delete|remove|destroy|save|create|send|buy|pay|checkout|transfer|confirm|approve|(un)?subscribe|(log|sign) ?out"
    + "|löschen|speichern|supprimer|enregistrer|eliminar|guardar|excluir|elimina|verwijderen|удалить)( |$)|削除|删除|삭제",
  );
  const TOKEN = /csrf|xsrf|authenticity_token|verificationtoken|^_token$|nonce$|^_method$/i;

  const method = attribute(button, "formmethod") ?? attribute(form, "method");
  const action = attribute(button, "formaction") ?? attribute(form, "action");
  if ((method ?? "get").toLowerCase() === "post") return false;
  if (fields.some((field) => field.type === "file" || TOKEN.test(field.name))) return false;
  const path = URL.parse(action ?? "", document.baseURI)?.pathname ?? location.pathname;
  const isHere = path === location.pathname;
  const commands = fields.filter((field) => field.type === "hidden" && /^(action|do|op|cmd)$/i.test(field.name));
  const label = button ?? fields.find((field) => /submit|image/.test(field.type));
  const purpose = words(
    isHere ? "" : path.split("/").findLast(Boolean), ...commands.map((field) => field.value),
    label?.name, label?.value, label?.textContent, attribute(label, "aria-label"),
  );
  if (ACTS.test(purpose)) return false;

  const inputs = fields.filter((field) => field.matches("select, textarea, input") && !/hidden|submit|button|reset|image/.test(field.type));
  const signs = [form, ...inputs].flatMap((node) => ["type", "role", "name", "id", "placeholder", "aria-label"].map((name) => attribute(node, name)));
  if (Element.prototype.closest.call(form, "search, [role=search]")) return true;
  if (inputs.some((field) => /^(q|s|k|kw|wd|term)$/i.test(field.name))) return true;
  if (inputs.some((field) => field.type === "textarea")) return false;
  if (inputs.length && LOOKS.test(words(purpose, ...signs))) return true;
  // Choices that load the same page again pick a view of it. A form that names no address is left to a script.
  const loadsPage = isHere && (method !== null || !/^(#|$)/.test(action ?? ""));
  return loadsPage && inputs.length > 0 && inputs.every((field) => /select|radio|checkbox|date|month|range/.test(field.type));
}
