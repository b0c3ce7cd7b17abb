// Walks a list of items, one at a time. `kind` says what an item is: a chain or a ballot.

const AHEAD = 3;
const CACHED = 40;
const MOST_TICKS = 600;
const LINE = 90;
const BREAK_SECONDS = 600;
const queue = { entries: [], at: 0, shown: null, nodes: new Map(), seconds: [], since: 0 };

const recordOf = (entry) => state.records[entry.key] ?? {};
const isDone = (entry) => Boolean(kind.outcome(recordOf(entry)));
const undoName = () => `interleave:undo:${data.desk}:${state.reviewer}`;
const undoSteps = () => JSON.parse(sessionStorage.getItem(undoName())) ?? [];

function loadPictures(node, entry) {
  for (const image of $$("img[data-picture]", node)) {
    const isText = image.dataset.picture.startsWith("markup:");
    const fault = isText ? "A model will redraw this diagram" : "The picture cannot be read";
    image.onerror = () => image.replaceWith(element("p", "chip warn", fault));
    image.src = backend.picture(entry, image.dataset.picture);
    image.decode().catch(() => {});
  }
}

function nodeOf(entry) {
  const name = `${entry.id} ${entry.key}`;
  if (!queue.nodes.has(name)) {
    const loading = backend.item(entry).then((html) => {
      const node = parsed(html);
      loadPictures(node, entry);
      return node;
    });
    loading.catch(() => queue.nodes.delete(name));
    queue.nodes.set(name, loading);
    if (queue.nodes.size > CACHED) queue.nodes.delete(queue.nodes.keys().next().value);
  }
  return queue.nodes.get(name);
}

/** The places of the other open items, beginning after the current one and going round. */
function openPlaces() {
  const places = queue.entries.map((_, step) => (queue.at + 1 + step) % queue.entries.length);
  return places.filter((at) => at !== queue.at && !isDone(queue.entries[at]));
}

async function show(at) {
  const entry = queue.entries[at];
  Object.assign(queue, { at, shown: null, entry });
  const node = await nodeOf(entry).catch((error) => {
    const advice = error.status ? "Reload the page." : "Start it again, then press an arrow key.";
    return element("p", "sheet", `This cannot be shown: ${error.message}. ${advice}`);
  });
  if (queue.entry !== entry || $("#item").hidden) return;
  $("#item").replaceChildren(node);
  if (node.matches("article")) {
    Object.assign(queue, { shown: { entry, node }, since: performance.now() });
    $(".place", node).textContent = `${at + 1} of ${queue.entries.length}`;
    kind.enter();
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
  $("#item").replaceChildren();
  showPanel("item");
  const ticks = (entries.length > MOST_TICKS ? [] : entries).map((_, place) => {
    return Object.assign(element("i"), { title: place + 1, onclick: () => show(place) });
  });
  $("#ticks").replaceChildren(...ticks);
  if (entries[at]) return show(at);
  queue.shown = queue.entry = null;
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
  }
  const recent = queue.seconds.slice(-20);
  const each = recent.reduce((sum, seconds) => sum + seconds, 0) / recent.length;
  const minutes = Math.ceil((each * queue.entries.filter((entry) => !isDone(entry)).length) / 60);
  const isKnown = recent.length > 2 && minutes;
  $("#pace").textContent = isKnown ? `${each.toFixed(0)} s each, ${minutes} min left` : "";
  if (queue.shown) kind.paint(queue.shown.node, recordOf(queue.shown.entry));
}

function store(entry, record) {
  backend.save(entry.key, record);
  state.records[entry.key] = record;
}

/** Saves a change to the item on show. One that is not `undoable` joins the change before it. */
function change(fields, undoable = true) {
  const { entry } = queue.shown;
  if (undoable) {
    const steps = [...undoSteps().slice(-500), { entry, before: recordOf(entry) }];
    sessionStorage.setItem(undoName(), JSON.stringify(steps));
  }
  store(entry, { ...recordOf(entry), ...fields });
  paint();
}

function advance() {
  const seconds = (performance.now() - queue.since) / 1000;
  if (seconds < BREAK_SECONDS) queue.seconds.push(seconds);
  const isBatch = state.queues[state.tab] === queue.entries;
  const next = isBatch ? openPlaces()[0] : queue.at + 1;
  if (queue.entries[next]) return show(next);
  queue.shown = null;
  return openTab(isBatch ? "summary" : state.tab);
}

function skip() {
  const [next] = openPlaces();
  say(next === undefined ? "Nothing else is left" : `${queue.at + 1}: skipped`);
  if (next !== undefined) show(next);
}

function undo() {
  const steps = undoSteps();
  if (!steps.length) return say("Nothing to undo");
  const { entry, before } = steps.pop();
  sessionStorage.setItem(undoName(), JSON.stringify(steps));
  store(entry, before);
  say("Undone");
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
  if (queue.shown && kind.key(name, event)) return true;
  const step = { ArrowRight: 1, j: 1, ArrowLeft: -1, k: -1 }[name];
  if (step) {
    // Where the item failed to load, either arrow tries it again.
    const failed = !$("#item article") && queue.entry && !queue.retried;
    queue.retried = failed;
    const at = failed ? queue.at : queue.at + step;
    if (queue.entries[at]) show(at);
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

