// The list of the whole corpus.

const TYPING_MILLISECONDS = 120;
const list = { offset: 0, total: 0, page: 0, rows: [], at: 0, request: 0 };

function listRow(row, at) {
  const name = element("td", "", `${row.title} `);
  name.append(element("span", "id", row.id));
  const review = element("td");
  const kinds = { accepted: "accept", rejected: "reject", disputed: "warn", held: "warn" };
  if (row.verdict) review.append(element("span", `chip ${kinds[row.verdict]}`, row.verdict));
  if (row.blind) review.append(element("span", "quiet", "to judge"));
  const score = row.score?.toFixed(2) ?? "";
  const cells = [row.source, row.status, row.gates ?? "", score];
  const line = Object.assign(element("tr"), { onclick: () => openRow(at) });
  line.append(name, ...cells.map((text) => element("td", "", text)), review);
  line.cells[4].className = "scored";
  for (const cell of line.cells) cell.title = cell.textContent;
  return line;
}

function openRow(at) {
  list.at = at;
  list.entries = list.rows.map(({ id, key }) => ({ id, key }));
  return openQueue(list.entries, at);
}

function point(at) {
  list.at = Math.max(0, Math.min(at, list.rows.length - 1));
  $$("#rows tr").forEach((line, place) => line.classList.toggle("here", place === list.at));
  $("#rows .here")?.scrollIntoView({ block: "nearest" });
}

async function filter(offset, at = 0) {
  const request = ++list.request;
  $("#found").textContent = "Searching…";
  const found = await call("browse", { ...Object.fromEntries(new FormData($("#filters"))), offset });
  if (request !== list.request) return;
  Object.assign(list, found, { offset });
  const [first, last, total] = [offset + 1, offset + list.rows.length, list.total];
  const range = `${first.toLocaleString()}–${last.toLocaleString()} of ${total.toLocaleString()}`;
  $("#found").textContent = total ? range : "Nothing matches";
  $("#earlier").disabled = !offset;
  $("#later").disabled = last >= total;
  $("#rows").replaceChildren(...list.rows.map(listRow));
  point(at);
}

/** Anew at each visit, as verdicts change the counts. */
async function loadFacets() {
  const { facets, scored } = await call("facets");
  $("#browse").classList.toggle("unscored", !scored);
  for (const [name, values] of Object.entries(facets)) {
    const menu = $(`[name=${name}]`);
    const chosen = menu.value;
    const options = values.map(([value, n]) => new Option(`${value} (${n.toLocaleString()})`, value));
    menu.replaceChildren(menu.options[0], ...options);
    menu.value = values.some(([value]) => value === chosen) ? chosen : "";
  }
}

$("#earlier").onclick = () => filter(list.offset - list.page);
$("#later").onclick = () => filter(list.offset + list.page);
$("#filters").oninput = ({ target }) => {
  clearTimeout(list.timer);
  list.timer = setTimeout(() => filter(0), target.matches("input") ? TYPING_MILLISECONDS : 0);
};
$("#filters").onkeydown = ({ key, target }) => {
  if (key === "Enter" && target.matches("input")) target.blur();
};

tabs.browse = {
  async open() {
    showPanel("browse");
    await sending;
    await loadFacets();
    await filter(list.offset, queue.entries === list.entries ? queue.at : list.at);
  },
  key(name, event) {
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[name];
    if (step) point(list.at + step);
    else if (name === "Enter" && list.rows.length) openRow(list.at);
    else if (name === "/") $("[name=search]").focus();
    else if (name === "ArrowLeft") $("#earlier").click();
    else if (name === "ArrowRight") $("#later").click();
    else return scrollBy(name, event, $("#browse"));
    return true;
  },
};

