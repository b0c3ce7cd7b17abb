"use strict";

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const data = JSON.parse($("#data").textContent);
const state = { reviewer: "", queues: {}, records: {}, tab: "" };
const RETRY_MILLISECONDS = 1500;

const randomName = () => `r${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/** For each tab: `open()`, and `key(name, event)`, which says whether it used the key. */
const tabs = {};

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Only for HTML that the server has escaped. */
function parsed(html) {
  return Object.assign(document.createElement("div"), { innerHTML: html }).firstElementChild;
}

function warn(message) {
  Object.assign($("#alert"), { textContent: message, hidden: !message });
}

/** Stays until it is dismissed, as the reviewer may be several items further on. */
function notify(message, entry) {
  const line = element("p", "", `${message} `);
  const button = line.appendChild(element("button", "", entry ? "Show it" : "Dismiss"));
  button.onclick = () => (line.remove(), entry && goTo(entry));
  $("#notices").append(line);
}

function say(message, className = "") {
  Object.assign($("#last"), { textContent: message, title: message, className });
}

function showPanel(id) {
  if (id !== "item") leave(null);
  for (const panel of $$("main")) panel.hidden = panel.id !== id;
  $("footer").hidden = $("#ticks").hidden = id !== "item";
}

function selectTab(name) {
  state.tab = name;
  for (const button of $$("[data-tab]")) {
    button.setAttribute("aria-current", button.dataset.tab === name);
  }
  history.replaceState(null, "", `#${name}`);
}

function openTab(name, ...rest) {
  selectTab(name);
  return tabs[name].open(...rest);
}

