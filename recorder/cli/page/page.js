"use strict";
const byId = (id) => document.getElementById(id);
const plain = (text) => text.normalize("NFKC").toLowerCase();
const counted = (element, count) => { element.textContent = element.dataset.words.replace("{count}", count); };

// Searching. Only a page of matches is laid out, so that a large record keeps up with typing.
const PAGE = 40;
const FILTERS = ["search", "kind", "state"];
const ENOUGH_OF_THE_QUERY = 0.3;
const FIRST_KINDS = ["Pinned", "Decision", "Doing", "TODO"];
const ENDING = /^(?:e?s|e|e?d|.?ing|.?ed|ly|y|ies|er|ors?|ments?|ions?|at(?:es?|ed|ing|ions?)|al|ity|ness|able|ives?)$/;
const asking = new Set(byId("everything").dataset.asking.split(" "));
const rows = Array.from(byId("everything").children, (element) => ({
  element,
  terms: element.dataset.terms.split(" "),
  covers: element.dataset.covers && new RegExp(`^${element.dataset.covers}`),
  place: [...FIRST_KINDS, element.dataset.kind].indexOf(element.dataset.kind),
}));
const allTerms = [...new Set(rows.flatMap((row) => row.terms))];
let limit = PAGE;

// As recorder's own search does: words, and pairs of Chinese characters, without those that only ask.
function wordsIn(query) {
  const words = [];
  for (const run of query.match(/[\u3400-\u9fff]+|(?:(?![\u3400-\u9fff])[\p{L}\p{N}])+/gu) ?? []) {
    if (run < "\u3400" || run.length < 2) words.push(run);
    else for (let at = 1; at < run.length; at++) words.push(run.slice(at - 1, at + 1));
  }
  const subjects = words.filter((word) => !asking.has(word));
  return [...new Set(subjects.length ? subjects : words)];
}

function standsFor(term, word) {
  const stem = term.replace(/i$/, "");
  const isPart = (word.length > 3 || word >= "\u3400") && term.includes(word);
  return term === word || isPart || (stem.length > 2 && word.startsWith(stem) && ENDING.test(word.slice(stem.length)));
}

// Each row that the query finds, with the share of the query that it has. Rare words count for more.
function sharesOf(query) {
  const shares = new Map();
  let whole = 0;
  for (const word of wordsIn(query)) {
    const terms = new Set(allTerms.filter((term) => standsFor(term, word)));
    const holders = rows.filter((row) => row.terms.some((term) => terms.has(term)));
    const rarity = Math.log((rows.length + 100) / (Math.max(holders.length, 1) + 1));
    whole += rarity;
    for (const row of holders) shares.set(row, (shares.get(row) ?? 0) + rarity);
  }
  for (const row of rows) {
    const isNamed = row.element.dataset.ref === query || (row.covers && /[/.]/.test(query) && row.covers.test(typedPath()));
    shares.set(row, isNamed ? 2 : (shares.get(row) ?? 0) / whole);
  }
  return shares;
}

const typedPath = () => byId("search").value.trim().replaceAll("\\", "/").replace(/^\.\//, "");

function filter() {
  const query = plain(byId("search").value).trim();
  const kind = byId("kind").value;
  const state = byId("state").value;
  const isFiltering = Boolean(query || kind || state);
  const shares = query ? sharesOf(query) : null;
  // An archived entry holds until it is ended.
  const hasState = (own) => !state || own === state || (state === "live" && own === "archived");
  const found = rows.filter((row) => (!shares || shares.get(row) >= ENOUGH_OF_THE_QUERY)
    && (!kind || row.element.dataset.kind === kind) && hasState(row.element.dataset.state));
  if (shares) found.sort((a, b) => a.place - b.place || shares.get(b) - shares.get(a));
  const shown = new Set(found.slice(0, limit).map((row) => row.element));
  const linked = isFiltering ? null : byId(location.hash.slice(1));
  for (const { element } of rows) {
    const isHidden = !shown.has(element) && element !== linked;
    if (element.hidden !== isHidden) element.hidden = isHidden;
  }
  byId("everything").prepend(...shown);
  byId("overview").hidden = isFiltering;
  byId("more").hidden = found.length <= limit;
  counted(byId("count"), found.length);
}

// Each step of the browser's history keeps its own search, so Back returns to it.
function followLink() {
  for (const id of FILTERS) byId(id).value = history.state?.[id] ?? "";
  filter();
  if (!byId("overview").hidden) byId(location.hash.slice(1))?.scrollIntoView();
}

for (const id of FILTERS) {
  byId(id).addEventListener("input", () => {
    history.replaceState(Object.fromEntries(FILTERS.map((name) => [name, byId(name).value])), "");
    limit = PAGE;
    filter();
  });
}
byId("more").addEventListener("click", () => { limit += 5 * PAGE; filter(); });
addEventListener("hashchange", followLink);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("#search, #reason, #answer")) {
    event.preventDefault();
    byId("search").focus();
  }
});
filter();
document.documentElement.classList.remove("loading");
followLink();

// Composing a command. Each chosen REF is mapped to what its box says about it.
const chosen = new Map();
const quoted = (text) => (/^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

// Empty if the action does not suit every chosen entry.
function commandFor(action) {
  const boxes = [...chosen.values()];
  const refs = [...chosen.keys()].map(quoted);
  const answer = byId("answer").value.trim();
  if (action === "done") return boxes.every((box) => "open" in box) ? ["done", ...refs] : [];
  if (action === "drop") return ["drop", ...refs, `--reason=${quoted(byId("reason").value.trim() || byId("reason").placeholder)}`];
  if (action === "answer") return boxes.length === 1 && "question" in boxes[0] && answer ? ["confirm", ...refs, `--text=${quoted(answer)}`] : [];
  return action ? [action, ...refs] : [];
}

function compose() {
  const action = byId("action").value;
  const words = commandFor(action);
  const command = ["recorder", ...words, byId("composer").dataset.options].join(" ").trim();
  byId("command").textContent = words.length ? command : byId("command").dataset[action] ?? "";
  byId("copy").disabled = !words.length;
  byId("copy").textContent = byId("copy").dataset.words;
  byId("reason").hidden = action !== "drop";
  byId("answer").hidden = action !== "answer";
  byId("composer").hidden = !chosen.size;
  counted(byId("chosen"), chosen.size);
}

function showChoice() {
  for (const box of document.querySelectorAll("input[type=checkbox]")) box.checked = chosen.has(box.value);
  compose();
}

document.querySelector("main").addEventListener("change", ({ target: box }) => {
  if (!chosen.size) byId("action").value = "question" in box.dataset ? "answer" : "";
  if (box.checked) chosen.set(box.value, box.dataset);
  else chosen.delete(box.value);
  showChoice();
});
// Coming back from another page, the browser ticks the boxes again by itself.
addEventListener("pageshow", () => setTimeout(() => {
  for (const box of document.querySelectorAll("input:checked")) chosen.set(box.value, box.dataset);
  showChoice();
}));
byId("composer").addEventListener("input", compose);
byId("clear").addEventListener("click", () => { chosen.clear(); showChoice(); });
byId("copy").addEventListener("click", async () => {
  // Where the clipboard is refused, the command is at least selected.
  getSelection().selectAllChildren(byId("command"));
  await navigator.clipboard?.writeText(byId("command").textContent).then(
    () => { byId("copy").textContent = byId("copy").dataset.done; },
    () => {},
  );
});
