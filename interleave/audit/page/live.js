// Talks to the server. A change waits in the browser's storage until the server has it.

const OUTBOX = `interleave:outbox:${data.desk}:`;
// Any tab may send any tab's changes, so the server is told which it has had already.
const sender = { origin: randomName(), revision: 0, time: 0 };

async function ask(path, query, options) {
  const fields = new URLSearchParams({ reviewer: state.reviewer, ...query });
  const response = await fetch(`/api/${path}?${fields}`, options).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

const call = async (...request) => (await ask(...request)).json();
const waiting = () => Object.keys(localStorage).filter((name) => name.startsWith(OUTBOX)).sort();
const isWaiting = (key) => waiting().some((name) => name.endsWith(key));
let sending = Promise.resolve();
let retry = null;

async function sendWaiting() {
  for (const name of waiting()) {
    const body = localStorage.getItem(name);
    if (!body) continue;
    const { key, reviewer, record } = JSON.parse(body);
    try {
      const headers = { "Content-Type": "application/json" };
      const stored = await call("save", {}, { method: "POST", headers, body });
      localStorage.removeItem(name);
      if (reviewer === state.reviewer && !isWaiting(key)) settle(key, record, stored);
    } catch (error) {
      if (![400, 404].includes(error.status)) {
        $("#saved").textContent = "Not saved";
        warn(`${waiting().length} not saved yet: ${error.message}. They wait in this browser for a server at this address.`);
        clearTimeout(retry);
        retry = setTimeout(flush, RETRY_MILLISECONDS);
        return;
      }
      localStorage.removeItem(name);
      notify(`One choice was not saved: ${error.message}. Reload the page.`);
    }
  }
  if (!waiting().length && !kind.isTyping() && $("#saved").textContent) $("#saved").textContent = "Saved";
  if (retry) warn("");
  retry = null;
}

const flush = () => (sending = sending.then(sendWaiting));

const backend = {
  async state(reviewer) {
    await flush();
    return call("state", { reviewer });
  },
  /** Null if they might lack a change of this browser's. */
  async records() {
    const { revision } = sender;
    const { records } = await backend.state(state.reviewer);
    return revision === sender.revision && !waiting().length ? records : null;
  },
  item: (entry) => call("item", entry),
  async picture(entry, name) {
    const reader = new FileReader();
    reader.readAsDataURL(await (await ask("picture", { ...entry, name })).blob());
    await new Promise((done) => (reader.onloadend = done));
    return reader.result;
  },
  async gates(entry) {
    await sending;
    return call("gates", entry);
  },
  save({ id, key }, before, record) {
    sender.time = Math.max(Date.now(), sender.time + 1);
    const { origin, revision } = Object.assign(sender, { revision: sender.revision + 1 });
    const change = { desk: data.desk, reviewer: state.reviewer, id, key, before, record, origin, revision };
    localStorage.setItem(`${OUTBOX}${sender.time}:${origin}:${key}`, JSON.stringify(change));
    state.records[key] = kind.merged(state.records[key] ?? {}, before, record);
    $("#saved").textContent = "Saving";
    flush();
  },
  hasUnsent: () => waiting().length > 0,
};

tabs.summary = {
  async open() {
    $("#summary .sheet").replaceChildren(element("p", "quiet", "Loading…"));
    showPanel("summary");
    await sending;
    const html = await call("summary").catch((error) => {
      $("#summary .sheet").replaceChildren(element("p", "", `This cannot be shown: ${error.message}.`));
    });
    if (!html) return;
    $("#summary .sheet").innerHTML = html;
    const rows = $$("#summary [data-text]");
    const entries = rows.map((row) => ({ id: row.dataset.id, key: row.dataset.text }));
    rows.forEach((row, at) => (row.onclick = () => openQueue(entries, at)));
  },
  key(name, event) {
    if (name === "Enter" && event.target.matches?.("[data-text]")) event.target.click();
    else return scrollBy(name, event, $("#summary"));
    return true;
  },
};

