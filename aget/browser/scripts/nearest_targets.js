// The controls whose names are most like a target that matched none, the nearest first.
(page, { target, most }) => {
  const MIN_LIKENESS = 0.4, MAX_CHARS = 200;
  const pairsOf = (text) => {
    const letters = [...` ${page.squeeze(text.slice(0, MAX_CHARS)).toLowerCase()} `];
    return new Set(letters.slice(1).map((letter, place) => letters[place] + letter));
  };
  const wanted = pairsOf(target);
  const likeness = (name) => {
    const pairs = pairsOf(name);
    return 2 * [...pairs].filter((pair) => wanted.has(pair)).length / (pairs.size + wanted.size);
  };
  // A name may hold the target among other words.
  const count = page.squeeze(target).split(" ").length;
  const runsOf = (name) => name.slice(0, MAX_CHARS).split(" ").map((_, place, words) => words.slice(place, place + count).join(" "));
  const scoreOf = (name) => Math.max(likeness(name), ...runsOf(name).map((run) => 0.9 * likeness(run)));
  return page.shownElements().filter((node) => page.kindOf(node))
    .map((node) => ({ node, score: Math.max(0, ...page.namesOf(node).map(scoreOf)) }))
    .filter(({ score }) => score >= MIN_LIKENESS).sort((one, other) => other.score - one.score)
    .slice(0, most).map(({ node }) => node);
}
