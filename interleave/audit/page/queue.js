// Walks a list of items, one at a time. `kind` says what an item is: a chain or a ballot.

const AHEAD = 3;
const CACHED = 40;
const MOST_TICKS = 600;
const LINE = 90;
const BREAK_SECONDS = 600;
const queue = { entries: [], at: 0, entry: null, shown: null, nodes: new Map(), seconds: [], since: 0 };
/** Until `from`, a verdict was meant for the item before. `pause` is the quiet that is awaited. */
const glance = { from: 0, pause: 0, timer: 0 };

const recordOf = (entry) => state.records[entry.key] ?? {};
const isDone = (entry) => Boolean(kind.outcome(recordOf(entry)));
const undoName = () => `interleave:steps:${data.desk}:${state.reviewer}`;
const undoSteps = () => JSON.parse(sessionStorage.getItem(undoName())) ?? [];
const keepSteps = (steps) => sessionStorage.setItem(undoName(), JSON.stringify(steps));

/** Fails if the server is out of reach, so that no picture is called unreadable for that. */
async function loadPicture(image, entry) {
  const name = image.dataset.picture;
  try {
    image.src = await backend.picture(entry, name);
  } catch (error) {
    if (![400, 404].includes(error.status)) throw error;
  }
  const fault = name.startsWith("markup:") ? "A model will redraw this diagram" : "The picture cannot be read";
  await image.decode().catch(() => image.replaceWith(element("p", "chip warn missing", fault)));
}

function loadPictures(node, entry) {
  return Promise.all($$("img[data-picture]", node).map((image) => loadPicture(image, entry)));
}

const nameOf = (entry) => `${entry.id} ${entry.key}`;

/** An item comes with its pictures, so that it is never judged without them. */
function nodeOf(entry) {
  const name = nameOf(entry);
  if (!queue.nodes.has(name)) {
    const loading = backend.item(entry).then(async (html) => {
      const node = parsed(html);
      await loadPictures(node, entry);
      return node;
    });
    loading.catch(() => queue.nodes.delete(name));
    queue.nodes.set(name, loading);
    if (queue.nodes.size > CACHED) queue.nodes.delete(queue.nodes.keys().next().value);
  }
  return queue.nodes.get(name);
}

function awaitGlance() {
  glance.from = performance.now() + glance.pause;
  $("#item").ariaBusy = true;
  clearTimeout(glance.timer);
  glance.timer = setTimeout(() => ($("#item").ariaBusy = !queue.shown), glance.pause + 1);
}

/** Whether a verdict given now can be about the item on show. If not, it is dropped. */
function isSeen() {
  // By the time of the press, which a busy page may deliver late.
  const pressed = window.event?.timeStamp ?? performance.now();
  if (queue.shown && pressed >= glance.from) return true;
  // Whoever presses at a page that hangs will press again just as it comes back.
  if (!queue.shown) glance.pause = 4 * data.glance;
  awaitGlance();
  say("Too soon: that was not counted", "warn");
  return false;
}

function leave(next) {
  Object.assign(queue, { shown: null, entry: next, visit: {} });
  $("#item").ariaBusy = true;
  kind.leave();
}

/** The places of the other open items, beginning after the current one and going round. */
function openPlaces() {
  const places = queue.entries.map((_, step) => (queue.at + 1 + step) % queue.entries.length);
  return places.filter((at) => at !== queue.at && !isDone(queue.entries[at]));
}

async function show(at, pause = 0) {
  const entry = queue.entries[at];
  leave(entry);
  const { visit } = Object.assign(queue, { at });
  glance.pause = pause;
  $("#item").replaceChildren(element("p", "sheet quiet", "Loading…"));
  paint();
  await fill(entry, visit);
}

async function fill(entry, visit) {
  const { at } = queue;
  const node = await nodeOf(entry).catch((error) => {
    const isLasting = [400, 404].includes(error.status);
    if (!isLasting) setTimeout(() => queue.visit === visit && fill(entry, visit), RETRY_MILLISECONDS);
    const advice = isLasting ? "Reload the page." : "It will appear when the server is back.";
    return element("p", "sheet", `This cannot be shown: ${error.message}. ${advice}`);
  });
  if (queue.visit !== visit) return;
  $("#item").replaceChildren(node);
  if (node.matches("article")) {
    Object.assign(queue, { shown: { entry, node }, since: performance.now() });
    $(".place", node).textContent = `${at + 1} of ${queue.entries.length}`;
    if ($(".missing", node)) queue.nodes.delete(nameOf(entry));
    kind.enter();
    awaitGlance();
  }
  if (state.queues[state.tab] === queue.entries) {
    history.replaceState(null, "", `#${state.tab}/${at + 1}`);
  }
  paint();
  for (const next of [...openPlaces().slice(0, AHEAD), at + 1]) {
    if (queue.entries[next]) nodeOf(queue.entries[next]).catch(() => {});
  }
}

function openQueue(entries, at) {
  queue.entries = entries;
  showPanel("item");
  const ticks = (entries.length > MOST_TICKS ? [] : entries).map((_, place) => {
    return Object.assign(element("i"), { title: place + 1, onclick: () => show(place) });
  });
  $("#ticks").replaceChildren(...ticks);
  if (entries[at]) return show(at);
  leave(null);
  return $("#item").replaceChildren(element("p", "sheet", "There is nothing to review here."));
}

function paint() {
  $$("#ticks i").forEach((tick, at) => {
    const outcome = kind.outcome(recordOf(queue.entries[at]));
    const className = `${outcome ?? ""} ${at === queue.at ? "here" : ""}`;
    if (tick.className !== className) tick.className = className;
  });
  for (const [name, entries] of Object.entries(state.queues)) {
    const done = entries.filter(isDone).length;
    $(`[data-tab=${name}] .tally`).textContent = `${done}/${entries.length}`;
    $(`[data-tab=${name}]`).hidden = name === "held" && !entries.length;
  }
  const recent = queue.seconds.slice(-20);
  const each = recent.reduce((sum, seconds) => sum + seconds, 0) / recent.length;
  const minutes = Math.ceil((each * queue.entries.filter((entry) => !isDone(entry)).length) / 60);
  const isKnown = recent.length > 2 && minutes;
  $("#pace").textContent = isKnown ? `${each.toFixed(0)} s each, ${minutes} min left` : "";
  if (queue.shown) kind.paint(queue.shown.node, recordOf(queue.shown.entry));
}

/** Takes in what is stored after a change, and tells if another tab's verdict prevailed. */
function settle(key, meant, stored) {
  state.records[key] = stored;
  if (kind.differs(meant, stored)) {
    const entry = [...queue.entries, ...Object.values(state.queues).flat()].find((e) => e.key === key);
    notify(`${entry?.id || "An item"} was also judged elsewhere, and this stands: ${kind.inWords(stored)}.`, entry);
  }
  paint();
}

/** Takes in what other tabs and imports have stored. */
async function refresh() {
  const { reviewer } = state;
  const records = reviewer && (await backend.records().catch(() => null));
  if (!records || reviewer !== state.reviewer) return;
  const changed = queue.shown && kind.differs(recordOf(queue.entry), records[queue.entry.key] ?? {});
  state.records = records;
  if (changed) {
    glance.pause = data.glance;
    awaitGlance();
  }
  paint();
}

/** Only what differs between `before` and `after` is changed, so a stale tab erases nothing. */
function save(entry, before, after) {
  backend.save(entry, before, after);
  keepSteps([...undoSteps().slice(-500), { entry, before, after }]);
  paint();
}

function change(fields) {
  const before = recordOf(queue.entry);
  save(queue.entry, before, { ...before, ...fields });
}

/** Returns the step that it took back. */
function takeBack() {
  const steps = undoSteps();
  const step = steps.pop();
  if (step) backend.save(step.entry, step.after, step.before);
  keepSteps(steps);
  return step;
}

function advance() {
  const seconds = (performance.now() - queue.since) / 1000;
  if (seconds < BREAK_SECONDS) queue.seconds.push(seconds);
  const isBatch = state.queues[state.tab] === queue.entries;
  const next = isBatch ? openPlaces()[0] : queue.at + 1;
  return queue.entries[next] ? show(next, data.glance) : openTab(isBatch ? "summary" : state.tab);
}

function skip() {
  const [next] = openPlaces();
  say(next === undefined ? "Nothing else is left" : `${queue.at + 1}: skipped`);
  if (next !== undefined) show(next, data.glance);
}

function undo() {
  const step = takeBack();
  say(step ? "Undone" : "Nothing to undo");
  if (step) goTo(step.entry);
}

function goTo(entry) {
  const placeIn = (entries) => entries.findIndex((each) => each.key === entry.key);
  const lists = [queue.entries, ...Object.values(state.queues), [entry]];
  const entries = lists.find((each) => placeIn(each) >= 0);
  const tab = Object.keys(state.queues).find((name) => state.queues[name] === entries);
  if (tab) selectTab(tab);
  return openQueue(entries, placeIn(entries));
}

function scrollBy(name, event, pane) {
  const page = pane.clientHeight * 0.8;
  const distances = { ArrowDown: LINE, ArrowUp: -LINE, PageDown: page, PageUp: -page };
  const ends = { " ": event.shiftKey ? -page : page, End: 1e6, Home: -1e6 };
  const top = { ...distances, ...ends }[name];
  if (top) pane.scrollBy({ top });
  return Boolean(top);
}

function itemKey(name, event) {
  if (queue.entry && kind.judges(name) && !isSeen()) return true;
  if (queue.shown && kind.key(name, event)) return true;
  const step = { ArrowRight: 1, j: 1, ArrowLeft: -1, k: -1 }[name];
  if (step) {
    if (queue.entries[queue.at + step]) show(queue.at + step);
  } else if (name === "n" && $("#note")) {
    $("#note").focus();
  } else if (name === "s") skip();
  else if (name === "Escape" && !state.queues[state.tab]) openTab(state.tab);
  else return Boolean(queue.shown) && scrollBy(name, event, $("#item .pane"));
  return true;
}

for (const { dataset } of $$("[data-tab]:has(.tally)")) {
  tabs[dataset.tab] = {
    open(place) {
      const entries = state.queues[dataset.tab];
      const first = Math.max(0, entries.findIndex((entry) => !isDone(entry)));
      return openQueue(entries, entries[place - 1] ? place - 1 : first);
    },
  };
}

