// Waits up to `limit` ms for the text to stay the same for `quiet` ms, and tells what it saw.
async ({ quiet, limit }) => {
  const timers = window[Symbol.for("aget.timers")];
  const sleep = timers?.sleep ?? ((ms) => new Promise((done) => setTimeout(done, ms)));
  const seen = (window[Symbol.for("aget.seen")] ??= new Set());
  const WAIT = "loading|please wait|one moment|just a moment|redirecting|fetching|cargando|chargement|carregando"
    + "|caricamento|wird geladen|lädt|laden|загрузка|加载中|読み込み中";
  const LOADING = new RegExp(String.raw`^\W*(?:${WAIT})(?:[^\n]{0,30}(?:\.\.\.|…))?[\s.…!]*$`, "im");
  const shadowText = (root) => [...root.querySelectorAll("*")]
    .map(({ shadowRoot }) => shadowRoot ? shadowRoot.textContent + shadowText(shadowRoot) : "").join("");
  const textOf = (page) => !page ? "" : (page.body?.innerText ?? "") + shadowText(page)
    + [...page.querySelectorAll("iframe, frame")].map((frame) => textOf(frame.contentDocument)).join("");
  const text = () => textOf(document);
  // A clock changes only digits, and a carousel comes round again: neither is new content.
  const signature = (words) => {
    let hash = 0;
    for (const character of words.replace(/\d+/g, "0")) hash = (hash * 31 + character.codePointAt(0)) | 0;
    return hash;
  };
  const started = performance.now();
  let changed = started, isNew = false, words;
  const isLeaving = () => words.length < 1000 && !!timers?.leaving();
  const isQuiet = () => performance.now() - changed >= quiet && !timers?.busy() && !isLeaving();
  for (;;) {
    const checked = performance.now();
    const now = signature((words = text()));
    if (!seen.has(now)) {
      seen.add(now);
      timers?.contentChanged();
      changed = performance.now();
      isNew = true;
    }
    if (isQuiet() || performance.now() - started >= limit) break;
    await sleep(Math.max(Math.min(quiet, 50), 20, 2 * (performance.now() - checked)));
  }
  let content = words;
  for (const part of document.querySelectorAll($FRAME)) content = content.replace(part.innerText ?? "", "");
  content = content.trim();
  const main = document.querySelector($MAIN);
  const hasFrame = document.querySelector("iframe, frame") !== null;
  const isEmpty = (!content && !hasFrame)
    || (content.length < 400 && LOADING.test(content))
    || (content.length < 400 && !!main && !main.innerText.trim() && !shadowText(main) && !hasFrame);
  return { isQuiet: isQuiet(), isNew: isNew || isLeaving(), isEmpty };
}
