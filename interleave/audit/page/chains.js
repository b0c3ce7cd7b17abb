// Judging a chain.

const MARKS = { kept: ["needless", "wrong", "helpful"], pruned: ["helpful", "needless", "wrong"] };
const IMAGE_FAULTS = { needless: "needless-image", wrong: "wrong-image" };
const SMALLEST = 0.6;
const note = $("#note");
const writing = { isNew: false, advances: false };

const inWords = (code) => code.replace("-", " ");
const figures = () => $$("figure[data-image]", queue.shown.node);

/** A bad image in the chain rejects it, whatever the verdict says. */
function imageFault({ images = {} }) {
  const kept = Object.keys(images).filter((key) => !key.startsWith("p"));
  return kept.map((key) => IMAGE_FAULTS[images[key]]).find(Boolean);
}

function verdictInWords(record) {
  const fault = record.verdict === "reject" ? record.reason : imageFault(record);
  return fault ? `rejected, ${inWords(fault)}` : "accepted";
}

function askReason(asking) {
  $("#reasons").hidden = !asking;
  $("#actions").hidden = asking;
}

async function judge(verdict, reason = null) {
  const { entry } = queue.shown;
  const fault = imageFault(recordOf(entry));
  askReason(false);
  if (verdict === "accept" && fault) {
    return say("An image is marked bad. Enter rejects the chain; or change the mark.", "reject");
  }
  change({ verdict, reason });
  const told = `${queue.at + 1}: ${verdictInWords(recordOf(entry))}`;
  say(told, verdict);
  if (reason === "other" && !note.value) write(true);
  else advance();
  const html = await backend.gates(entry).catch(() => null);
  const brief = html && parsed(html).dataset.brief.trim();
  if (brief && $("#last").textContent === told) say(`${told} · ${brief}`, verdict);
}

function write(advances) {
  note.focus();
  writing.advances = advances;
}

function mark(figure) {
  const cycle = MARKS[figure.classList.contains("kept") ? "kept" : "pruned"];
  const { [figure.dataset.image]: old, ...images } = recordOf(queue.shown.entry).images ?? {};
  const next = cycle[cycle.indexOf(old) + 1];
  change({ images: next ? { ...images, [figure.dataset.image]: next } : images });
  figure.scrollIntoView({ block: "nearest" });
  const fault = imageFault(recordOf(queue.shown.entry));
  say(fault ? `Enter rejects the chain: ${inWords(fault)}` : "");
}

/** A formula that runs past the edge is easily taken for whole, so it shrinks to fit. */
function fitFormulas(node) {
  const formulas = $$("math:not([style])", node);
  const width = (each) => each.getBoundingClientRect().width;
  const fits = formulas.map((each) => width(each.closest(".prose, h1")) / width(each));
  formulas.forEach((each, at) => {
    if (fits[at] < 1) each.style.zoom = Math.max(SMALLEST, fits[at] * 0.98);
  });
}

/** In a long chain, the source's own words need less reading than the rest. */
function scrollToModel(pane) {
  const top = pane.getBoundingClientRect().top + 2 * LINE;
  const stops = $$(".step.model, .step.image, .end", pane);
  const next = stops.find((each) => each.getBoundingClientRect().top > top);
  if (next) pane.scrollBy({ top: next.getBoundingClientRect().top - top + LINE });
}

async function reveal(shown) {
  const { entry, node } = shown;
  for (const each of $$(".gates, .scores", node)) each.replaceChildren();
  const isSampled = Object.values(state.queues).flat().some(({ key }) => key === entry.key);
  if (isSampled && !recordOf(entry).verdict) return;
  const html = await backend.gates(entry).catch(() => null);
  if (!html || queue.shown !== shown) return;
  const panel = parsed(html);
  loadPictures(panel, entry);
  $(".gates", node).replaceChildren(panel);
  for (const { dataset, content } of $$("template", panel)) {
    $(`[data-image="${dataset.scores}"] .scores`, node)?.replaceChildren(content);
  }
  paint();
}

const kind = {
  outcome: (record) => (imageFault(record) ? "reject" : record.verdict),

  enter() {
    const { entry, node } = queue.shown;
    const [chain, source] = $$(".pane", node);
    const room = (pane) => pane.scrollHeight - pane.clientHeight;
    chain.onscroll = () => (source.scrollTop = (chain.scrollTop / room(chain)) * room(source));
    node.onclick = ({ target }) => {
      if (target.closest(".mark")) mark(target.closest("figure"));
      else if (target.matches("img")) document.body.classList.toggle("zoomed");
    };
    Object.assign(note, { value: recordOf(entry).note ?? "", disabled: !entry.key });
    askReason(false);
    fitFormulas(node);
    reveal(queue.shown);
  },

  paint(node, record) {
    const outcome = kind.outcome(record);
    const chip = { textContent: verdictInWords(record), className: `chip verdict ${outcome}` };
    Object.assign($(".verdict", node), chip, { hidden: !outcome });
    figures().forEach((figure, at) => {
      figure.dataset.mark = record.images?.[figure.dataset.image] ?? "";
      $(".mark kbd", figure).textContent = at + 1;
      $(".mark span", figure).textContent = figure.dataset.mark || "mark";
    });
  },

  key(name, event) {
    const { entry, node } = queue.shown;
    const fault = imageFault(recordOf(entry));
    const number = /^[1-9]$/.test(name) ? name - 1 : null;
    const [chain, source] = $$(".pane", node);
    if (event.shiftKey && /^Arrow(Up|Down)$/.test(name)) return scrollBy(name, event, source);
    // Once the chain is read to its end, the keys go on through a longer source.
    const isRead = chain.scrollTop + chain.clientHeight >= chain.scrollHeight - 1;
    const goesBack = event.shiftKey || /Up|Home/.test(name);
    if (isRead && (!goesBack || !chain.scrollTop) && scrollBy(name, event, source)) return true;
    if (name === "t") document.body.classList.toggle("exact");
    else if (name === "z") document.body.classList.toggle("zoomed");
    else if (name === "m") scrollToModel(chain);
    else if (!entry.key) return false;
    else if (name === "Enter" && fault) judge("reject", fault);
    else if (!$("#reasons").hidden) {
      const reason = $$("[data-reason]")[number]?.dataset.reason;
      if (reason) judge("reject", reason);
      else if (name === "Escape" || name === "u") askReason(false);
      else return false;
    } else if (name === "a") judge("accept");
    else if (name === "r") askReason(true);
    else if (name === "n") write(false);
    else if (figures()[number]) mark(figures()[number]);
    else return false;
    return true;
  },
};

note.onfocus = () => Object.assign(writing, { isNew: true, advances: false });
note.oninput = () => {
  if (queue.shown) change({ note: note.value.toWellFormed() }, writing.isNew);
  writing.isNew = false;
};
note.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  note.blur();
  if (writing.advances) advance();
};

