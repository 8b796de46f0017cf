"use strict";
const byId = (id) => document.getElementById(id);
const plain = (text) => text.normalize("NFKC").toLowerCase();
const counted = (element, count) => { element.textContent = element.dataset.words.replace("{count}", count); };

// Searching. Only a page of matches is laid out, so that a large record keeps up with typing.
const PAGE = 40;
const rows = Array.from(byId("everything").children, (element) => ({ element, words: plain(element.textContent) }));
let limit = PAGE;

function filter() {
  const words = plain(byId("search").value).split(/\s+/).filter(Boolean);
  const kind = byId("kind").value;
  const state = byId("state").value;
  const isFiltering = Boolean(words.length || kind || state);
  const linked = isFiltering ? null : byId(location.hash.slice(1));
  let found = 0;
  for (const { element, words: own } of rows) {
    const matches = words.every((word) => own.includes(word))
      && (!kind || element.dataset.kind === kind)
      && (!state || element.dataset.state === state);
    found += matches;
    const isHidden = !(matches && found <= limit) && element !== linked;
    if (element.hidden !== isHidden) element.hidden = isHidden;
  }
  byId("overview").hidden = isFiltering;
  byId("more").hidden = found <= limit;
  counted(byId("count"), found);
}

function followLink() {
  const linked = byId(location.hash.slice(1));
  if (linked) for (const id of ["search", "kind", "state"]) byId(id).value = "";
  filter();
  linked?.scrollIntoView();
}

for (const id of ["search", "kind", "state"]) byId(id).addEventListener("input", () => { limit = PAGE; filter(); });
byId("more").addEventListener("click", () => { limit += 5 * PAGE; filter(); });
addEventListener("hashchange", followLink);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("#search, #reason")) {
    event.preventDefault();
    byId("search").focus();
  }
});
filter();
document.documentElement.classList.remove("loading");
followLink();

// Composing a command. Each chosen REF is mapped to whether it is an open task.
const chosen = new Map();
const quoted = (text) => (/^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function compose() {
  const action = byId("action").value;
  const refs = [...chosen.keys()].filter((ref) => action !== "done" || chosen.get(ref));
  const words = ["recorder", action, ...refs.map(quoted)];
  if (action === "drop") words.push(`--reason=${quoted(byId("reason").value.trim() || byId("reason").placeholder)}`);
  words.push(byId("composer").dataset.options);
  byId("command").textContent = refs.length ? words.join(" ").trim() : byId("command").dataset.words;
  byId("copy").disabled = !refs.length;
  byId("copy").textContent = byId("copy").dataset.words;
  byId("reason").hidden = action !== "drop";
  byId("composer").hidden = !chosen.size;
  counted(byId("chosen"), chosen.size);
}

function showChoice() {
  for (const box of document.querySelectorAll("input[type=checkbox]")) box.checked = chosen.has(box.value);
  compose();
}

document.querySelector("main").addEventListener("change", ({ target: box }) => {
  const isOpenTask = "open" in box.dataset;
  if (!chosen.size && byId("action").value !== "drop") byId("action").value = isOpenTask ? "done" : "confirm";
  if (box.checked) chosen.set(box.value, isOpenTask);
  else chosen.delete(box.value);
  showChoice();
});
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
