// The same page as one file. Verdicts stay in the browser's storage until they are downloaded.

const shelf = () => `interleave:verdicts:${data.desk}:${state.reviewer}:`;
const stored = (key) => JSON.parse(localStorage.getItem(shelf() + key));

const backend = {
  async state(name) {
    state.reviewer = name.trim().toLowerCase();
    const records = data.entries.map(({ key }) => [key, stored(key)]).filter(([, each]) => each);
    const queues = { batch: data.entries };
    return { reviewer: state.reviewer, queues, records: Object.fromEntries(records) };
  },
  item: async (entry) => data.items[entry.key].html,
  picture: (entry, name) => data.pictures[data.items[entry.key].pictures[name]],
  gates: async (entry) => (state.records[entry.key]?.verdict ? data.items[entry.key].gates : null),
  save(key, record) {
    localStorage.setItem(shelf() + key, JSON.stringify(record));
    $("#saved").textContent = "Kept in this browser";
  },
};

function sheetRow(key) {
  const { verdict, reason, note, images = {} } = state.records[key] ?? {};
  const marked = (mark) => Object.keys(images).filter((each) => images[each] === mark).join(" ");
  const marks = ["needless", "wrong", "helpful"].map(marked);
  return [data.lead + key, state.reviewer, verdict, reason, ...marks, note];
}

function download() {
  const inert = (cell) => (cell ?? "").replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""');
  const rows = [data.columns, ...data.entries.map(({ key }) => sheetRow(key))];
  const lines = rows.map((row) => `${row.map((cell) => `"${inert(cell)}"`).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  Object.assign(element("a"), { href, download: `verdicts-${state.reviewer}.csv` }).click();
}

$("#download").onclick = download;

tabs.summary = {
  open() {
    const judged = data.entries.filter(isDone).length;
    $("#finished").textContent = `You have judged ${judged} of ${data.entries.length} chains.`;
    showPanel("summary");
  },
  key(name) {
    if (name === "Enter") download();
    return name === "Enter";
  },
};

