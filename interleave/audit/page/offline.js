// The same page as one file. Verdicts stay in the browser's storage until they are downloaded.
// Storage is read anew each time, since another tab may have written to it.

const shelf = () => `interleave:verdicts:${data.desk}:${state.reviewer}:`;
const stored = (name) => JSON.parse(localStorage.getItem(shelf() + name));
const shelve = (name, value) => localStorage.setItem(shelf() + name, JSON.stringify(value));

function storedRecords() {
  return Object.fromEntries(data.entries.map(({ key }) => [key, stored(key) ?? {}]));
}

const backend = {
  async state(name) {
    state.reviewer = name.trim().toLowerCase();
    return { reviewer: state.reviewer, queues: { batch: data.entries }, records: storedRecords() };
  },
  records: async () => storedRecords(),
  item: async (entry) => data.items[entry.key].html,
  picture: async (entry, name) => data.pictures[data.items[entry.key].pictures[name]],
  gates: async (entry) => (state.records[entry.key]?.verdict ? data.items[entry.key].gates : null),
  save({ key }, before, record) {
    shelve(key, kind.merged(stored(key) ?? {}, before, record));
    shelve("revision", stored("revision") + 1);
    settle(key, record, stored(key));
    $("#saved").textContent = "Kept in this browser";
  },
  hasUnsent: () => stored("revision") > stored("downloaded"),
};

/** Its revision tells an import which of two downloads is the later, and so what was undone. */
function sheetRow({ id, key }) {
  const { verdict, reason, note, images = {} } = stored(key) ?? {};
  const marked = (mark) => Object.keys(images).filter((each) => images[each] === mark).join(" ");
  const marks = ["needless", "wrong", "helpful"].map(marked);
  const revision = stored(key) && `${stored("origin")}-${stored("revision") ?? 0}`;
  return [data.lead + key, state.reviewer, verdict, reason, ...marks, note, id, revision];
}

function download() {
  shelve("origin", stored("origin") ?? randomName());
  const inert = (cell) => (cell ?? "").replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""');
  const rows = [data.columns, ...data.entries.map(sheetRow)];
  const lines = rows.map((row) => `${row.map((cell) => `"${inert(cell)}"`).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  shelve("downloaded", stored("revision"));
  Object.assign(element("a"), { href, download: `verdicts-${state.reviewer}.csv` }).click();
}

$("#download").onclick = download;

tabs.summary = {
  open() {
    state.records = storedRecords();
    const judged = data.entries.filter(isDone).length;
    $("#finished").textContent = `You have judged ${judged} of ${data.entries.length} chains.`;
    showPanel("summary");
  },
  key(name) {
    if (name === "Enter") download();
    return name === "Enter";
  },
};

