// Judging a chain.

const MARKS = { kept: ["needless", "wrong", "helpful"], pruned: ["helpful", "needless", "wrong"] };
const IMAGE_FAULTS = { needless: "needless-image", wrong: "wrong-image" };
const SMALLEST = 0.6;
const note = $("#note");
const TYPING_PAUSE = 400;
const DIGIT_MILLISECONDS = 900;
/** The note box: whose note it holds, and the text as it was last saved. */
const writing = { entry: null, saved: "", isUnsaved: false, isNew: false, advances: false, timer: 0 };
let digit = null;

const inWords = (code) => code.replace("-", " ");
const figures = () => $$("figure[data-image]", queue.shown.node);

/** A bad image in the chain rejects it, whatever the verdict says. */
function imageFault({ images = {} }) {
  const kept = Object.keys(images).filter((key) => !key.startsWith("p"));
  return kept.map((key) => IMAGE_FAULTS[images[key]]).find(Boolean);
}

function verdictInWords(record) {
  const fault = record.verdict === "reject" ? record.reason : imageFault(record);
  return fault ? `rejected, ${inWords(fault)}` : record.verdict ? "accepted" : "not judged";
}

/** As the server's `merged`: a change that did not see a fault leaves it standing. */
function merged(current, before, after) {
  const pick = (part, isFault) => {
    const [now, old, wanted] = [current, before, after].map((each) => JSON.stringify(part(each)));
    const applies = old !== wanted && (now === old || isFault(after) || (wanted && !isFault(current)));
    return part(applies ? after : current);
  };
  const verdictOf = ({ verdict, reason = null }) => (verdict ? { verdict, reason } : undefined);
  const marks = Object.keys({ ...current.images, ...after.images }).map((key) => {
    const markOf = ({ images }) => images?.[key];
    return [key, pick(markOf, (each) => markOf(each) in IMAGE_FAULTS)];
  });
  const [now, old, wanted] = [current, before, after].map((each) => each.note ?? "");
  const others = now.endsWith(old) ? now.slice(0, now.length - old.length).trimEnd() : now;
  return {
    ...pick(verdictOf, ({ verdict }) => verdict === "reject"),
    images: Object.fromEntries(marks.filter(([, mark]) => mark)),
    note: old === wanted ? now : [others, wanted].filter(Boolean).join("\n"),
  };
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
  if (reason === "other" && !note.value) {
    note.focus();
    writing.advances = true;
  } else advance();
  const html = await backend.gates(entry).catch(() => null);
  const brief = html && parsed(html).dataset.brief.trim();
  if (brief && $("#last").textContent === told) say(`${told} · ${brief}`, verdict);
}

/** All that is typed in one visit to the box is one step to undo. */
function saveNote() {
  clearTimeout(writing.timer);
  if (!kind.isTyping()) return;
  const base = recordOf(writing.entry);
  const [before, after] = [writing.saved, note.value.toWellFormed()].map((note) => ({ ...base, note }));
  if (writing.isNew) save(writing.entry, before, after);
  else {
    backend.save(writing.entry, before, after);
    const steps = undoSteps();
    steps.at(-1).after.note = after.note;
    keepSteps(steps);
  }
  Object.assign(writing, { saved: after.note, isUnsaved: false, isNew: false });
}

function fillNote() {
  writing.entry = queue.entry?.key ? queue.entry : null;
  writing.saved = (writing.entry && recordOf(writing.entry).note) ?? "";
  Object.assign(note, { value: writing.saved, disabled: !writing.entry });
}

/** A second digit takes back the first one's mark, if the two make one number. */
function markByDigit(name) {
  const { visit } = queue;
  const first = digit?.visit === visit && performance.now() - digit.time < DIGIT_MILLISECONDS && digit;
  const isSecond = first && (name === "0" || figures()[first.name + name - 1]);
  if (isSecond && figures()[first.name - 1]) takeBack();
  const number = isSecond ? first.name + name : name;
  digit = isSecond || name === "0" ? null : { name, visit, time: performance.now() };
  if (figures()[number - 1]) mark(figures()[number - 1]);
  else say(`There is no image ${number}`, "warn");
  paint();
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

/** What is still too wide can be reached with Tab, and scrolls with the arrows. */
function wideParts(node) {
  const overflows = (each) => each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight + 9;
  return $$(".wide, pre, .answer", node).filter(overflows);
}

/** In a long chain, the source's own words need less reading than the rest. */
function scrollToModel(pane) {
  const top = pane.getBoundingClientRect().top + 2 * LINE;
  const stops = $$(".step.tinted, .step.image, .end", pane);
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
  await loadPictures(panel, entry).catch(() => {});
  if (queue.shown !== shown) return;
  $(".gates", node).replaceChildren(panel);
  for (const { dataset, content } of $$("template", panel)) {
    $(`[data-image="${dataset.scores}"] .scores`, node)?.replaceChildren(content);
  }
  paint();
}

const kind = {
  outcome: (record) => (imageFault(record) ? "reject" : record.verdict),
  inWords: verdictInWords,
  differs: (one, other) => (kind.outcome(one) ?? null) !== (kind.outcome(other) ?? null),
  merged,
  judges: (name) => /^([ar0-9]|Enter)$/.test(name),
  isTyping: () => writing.isUnsaved,

  leave() {
    saveNote();
    note.blur();
    fillNote();
    askReason(false);
  },

  enter() {
    const { entry, node } = queue.shown;
    const [chain, source] = $$(".pane", node);
    const room = (pane) => pane.scrollHeight - pane.clientHeight;
    chain.onscroll = () => (source.scrollTop = (chain.scrollTop / room(chain)) * room(source));
    node.onclick = ({ target }) => {
      if (target.closest(".mark")) entry.key && isSeen() && mark(target.closest("figure"));
      else if (target.dataset.text) goTo({ id: target.dataset.id, key: target.dataset.text });
      else if (target.matches("img")) document.body.classList.toggle("zoomed");
    };
    fitFormulas(node);
    for (const each of wideParts(node)) each.tabIndex = 0;
    reveal(queue.shown);
  },

  paint(node, record) {
    if (document.activeElement !== note && !kind.isTyping()) fillNote();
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
    const isDigit = /^[0-9]$/.test(name);
    if (!isDigit) digit = null;
    const left = { ArrowRight: LINE, ArrowLeft: -LINE }[name];
    const focused = wideParts(node).filter((each) => each === event.target);
    if (left && (event.shiftKey || focused.length)) {
      for (const each of event.shiftKey ? wideParts(node) : focused) each.scrollBy({ left });
      return true;
    }
    if (focused.length && name === "Escape") return event.target.blur(), true;
    if (focused[0]?.matches(".answer") && scrollBy(name, event, focused[0])) return true;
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
      const reason = isDigit && $$("[data-reason]")[name - 1]?.dataset.reason;
      if (reason) judge("reject", reason);
      else if (name === "Escape" || name === "u") askReason(false);
      else return false;
    } else if (name === "a") judge("accept");
    else if (name === "r") askReason(true);
    else if (isDigit) markByDigit(name);
    else return false;
    return true;
  },
};

note.onfocus = () => Object.assign(writing, { isNew: true, advances: false });
note.onblur = saveNote;
note.oninput = () => {
  writing.isUnsaved = true;
  $("#saved").textContent = "Saving";
  clearTimeout(writing.timer);
  writing.timer = setTimeout(saveNote, TYPING_PAUSE);
};
addEventListener("beforeunload", saveNote);
note.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  note.blur();
  if (writing.advances) advance();
};

