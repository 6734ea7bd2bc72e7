// The parts that several pages share.

import { element, update } from "./dom.js";

const NOTICE_MILLIS = 6000;
let noticeTimer;

export function heading(title, subtitle, ...actions) {
  return element(
    "div",
    { class: "heading" },
    element("div", {}, element("h1", {}, title), element("p", { class: "muted" }, subtitle)),
    element("div", { class: "actions" }, actions),
  );
}

/** A column is `{title, cell, numeric?}`, and `key` tells rows apart across refreshes. */
export function table(label, columns, rows, key) {
  const style = (column) => (column.numeric ? "numeric" : undefined);
  const header = columns.map((column) =>
    element("th", { scope: "col", class: style(column) }, column.title),
  );
  const body = rows.map((row) =>
    element(
      "tr",
      { "data-key": key(row) },
      columns.map((column) => element("td", { class: style(column) }, column.cell(row))),
    ),
  );
  return element(
    "div",
    { class: "card scroll", "data-key": "table" },
    element(
      "table",
      { "aria-label": label },
      element("thead", {}, element("tr", {}, header)),
      element("tbody", {}, body),
    ),
  );
}

export function emptyState(title, ...advice) {
  return element(
    "div",
    { class: "card empty", "data-key": "empty" },
    element("h2", {}, title),
    element("p", { class: "muted" }, advice),
  );
}

export function figures(entries) {
  const figure = ([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value));
  return element("dl", { class: "card figures" }, Object.entries(entries).map(figure));
}

export const badge = (kind, text) => element("span", { class: `badge ${kind}` }, text);

export const validity = (valid) => (valid ? badge("good", "Valid") : badge("bad", "Invalid"));

export const button = (text, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, text);

export const field = (label, input) => element("label", {}, element("span", {}, label), input);

export function sessionLink({ userId, sessionId }) {
  const href = `#/session?${new URLSearchParams({ user: userId, id: sessionId })}`;
  return element("a", { href, class: "mono", title: sessionId }, sessionId.slice(0, 13));
}

export function notify(text, kind = "good") {
  const region = document.getElementById("notice");
  update(region, element("p", { class: kind }, text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => update(region), NOTICE_MILLIS);
}

/** Asks before a change. Cancel has the focus, so a stray Enter changes nothing. */
export function ask(title, explanation, verb) {
  const dialog = element(
    "dialog",
    { "aria-labelledby": "question" },
    element("h2", { id: "question" }, title),
    element("div", { class: "muted" }, explanation),
    element(
      "form",
      { method: "dialog", class: "actions" },
      element("button", { autofocus: true }, "Cancel"),
      element("button", { value: "yes", class: "danger solid" }, verb),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

export function afterTyping(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 250);
  };
}
