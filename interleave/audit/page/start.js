// The keyboard, and the first item.

const NAME = `interleave:reviewer:${data.desk}:${data.reviewer}`;
const MAY_REPEAT = /^(Arrow|Page|[ jk]$)/;

let opening = null;

function halt(message) {
  showPanel("item");
  $("#item").replaceChildren(element("p", "sheet", message));
}

/** Nothing can be judged until the new name is in force, lest it be filed under the old one. */
async function begin(reviewer, address) {
  const attempt = (opening = {});
  leave(null);
  Object.assign(state, { reviewer: "", tab: "" });
  $("#ticks").replaceChildren();
  $("#reviewer").value = reviewer;
  if (!reviewer.trim()) {
    halt("Type your name above, and press Enter.");
    return $("#reviewer").focus();
  }
  halt("Loading…");
  let found = null;
  while (!found && opening === attempt) {
    found = await backend.state(reviewer).catch((error) => {
      if (opening === attempt) halt(`Cannot start as ${reviewer} yet: ${error.message}.`);
      return new Promise((done) => setTimeout(done, RETRY_MILLISECONDS));
    });
  }
  if (opening !== attempt) return;
  Object.assign(state, found);
  $("#reviewer").value = state.reviewer;
  for (const storage of [sessionStorage, localStorage]) storage.setItem(NAME, state.reviewer);
  queue.nodes.clear();
  queue.entries = [];
  paint();
  const [tab, place] = address.split("/");
  return openTab(Object.hasOwn(tabs, tab) ? tab : data.start, Number(place));
}

function press(name, event = {}) {
  const names = $$("[data-tab]:not([hidden])").map((button) => button.dataset.tab);
  const turn = { "]": 1, "[": names.length - 1 }[name];
  if ($("#item").hidden ? tabs[state.tab].key(name, event) : itemKey(name, event)) return true;
  if (name === "?") $("#help").showModal();
  else if (name === "u") undo();
  else if (turn) openTab(names[(names.indexOf(state.tab) + turn) % names.length]);
  else return false;
  return true;
}

document.onkeydown = (event) => {
  const { code, target } = event;
  // On a Cyrillic or Greek keyboard, a letter counts by its place.
  const key = /^[^ -~]$/.test(event.key) && code.startsWith("Key") ? code[3].toLowerCase() : event.key;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape" || (key === "Enter" && target.id === "reviewer")) target.blur();
    return;
  }
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !"[]".includes(key);
  const pressesButton = target.matches("button") && ["Enter", " "].includes(key);
  if (isShortcut || event.metaKey || pressesButton || $("#help").open || !state.tab) return;
  // A key that is held down must not judge chains unread.
  if (event.repeat && !MAY_REPEAT.test(key)) return;
  if (press(key.length === 1 ? key.toLowerCase() : key, event)) event.preventDefault();
};

document.onclick = ({ target, detail }) => {
  const button = target.closest("button");
  // After a click of the mouse, Space and Enter must not press the button again.
  if (detail) button?.blur();
  // The second click of a double one would land on the next item, or on a reason.
  if (detail > 1) return;
  if (target.id === "help") target.close();
  else if (button?.id === "help-button") $("#help").showModal();
  else if (button?.dataset.tab && state.tab) openTab(button.dataset.tab);
  else if (button?.dataset.key && state.tab) press(button.dataset.key);
};

$("#reviewer").onchange = ({ target }) => begin(target.value || state.reviewer, "");
window.onerror = (message) => warn(`Something failed: ${message}`);
window.onunhandledrejection = ({ reason }) => warn(`Something failed: ${reason.message}`);
addEventListener("focus", refresh);
addEventListener("beforeunload", (event) => backend.hasUnsent() && event.preventDefault());
begin(sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME) ?? data.reviewer, location.hash.slice(1));
