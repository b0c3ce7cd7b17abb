// Talks to the server. A verdict waits in the browser's storage until the server has it.

const OUTBOX = `interleave:outbox:${data.desk}:`;
const RETRY_MILLISECONDS = 1500;

async function call(path, query, options) {
  const fields = new URLSearchParams({ reviewer: state.reviewer, ...query });
  const response = await fetch(`/api/${path}?${fields}`, options).catch(() => {
    throw new Error("the server does not answer");
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

const waiting = () => Object.keys(localStorage).filter((name) => name.startsWith(OUTBOX));
let sending = Promise.resolve();
let retry = null;

async function sendWaiting() {
  for (const name of waiting()) {
    const body = localStorage.getItem(name);
    if (!body) continue;
    try {
      await call("save", {}, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    } catch (error) {
      if (![400, 404].includes(error.status)) {
        $("#saved").textContent = "Not saved";
        warn(`${waiting().length} not saved yet: ${error.message}. They wait in this browser.`);
        clearTimeout(retry);
        retry = setTimeout(flush, RETRY_MILLISECONDS);
        return;
      }
      warn(`One choice was not saved: ${error.message}. Reload the page.`);
    }
    if (localStorage.getItem(name) === body) localStorage.removeItem(name);
    if (!waiting().length) $("#saved").textContent = "Saved";
  }
  if (retry) warn("");
  retry = null;
}

const flush = () => (sending = sending.then(sendWaiting));

const backend = {
  async state(reviewer) {
    await flush();
    return call("state", { reviewer });
  },
  item: (entry) => call("item", entry),
  picture: (entry, name) => `/api/picture?${new URLSearchParams({ ...entry, name })}`,
  async gates(entry) {
    await sending;
    return call("gates", entry);
  },
  save(key, record) {
    const body = JSON.stringify({ desk: data.desk, reviewer: state.reviewer, key, record });
    localStorage.setItem(`${OUTBOX}${state.reviewer}:${key}`, body);
    $("#saved").textContent = "Saving";
    flush();
  },
};

tabs.summary = {
  async open() {
    await sending;
    const html = await call("summary");
    if (state.tab !== "summary") return;
    $("#summary .sheet").innerHTML = html;
    showPanel("summary");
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

