// The small parts that several pages share.

import { address } from "../core/address.js";
import { html, useId } from "../core/preact.js";
import { readableLines } from "../text/users-text.js";

export function Heading({ title, subtitle, children }) {
  return html`<div class="heading">
    <div><h1>${title}</h1><p class="muted">${subtitle}</p></div>
    <div class="actions">${children}</div>
  </div>`;
}

export function Section({ title, note, actions, children }) {
  const id = useId();
  return html`<section class="stack" aria-labelledby=${id}>
    <div class="heading">
      <div><h2 id=${id}>${title}</h2>${note && html`<p class="muted">${note}</p>`}</div>
      <div class="actions">${actions}</div>
    </div>
    ${children}
  </section>`;
}

export function Figures({ figures }) {
  const figure = ([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`;
  return html`<dl class="card figures">${Object.entries(figures).map(figure)}</dl>`;
}

export const Badge = ({ kind = "plain", children }) =>
  html`<span class="badge ${kind}">${children}</span>`;

export const validity = (valid) =>
  html`<${Badge} kind=${valid ? "good" : "bad"}>${valid ? "Valid" : "Invalid"}<//>`;

/** Users' text of many lines. It takes the focus, so that a keyboard can scroll it. */
export const Listing = ({ label, text, wraps }) =>
  html`<pre class="card listing ${wraps ? "wraps" : ""}" role="group" aria-label=${label} tabindex="0"
    >${readableLines(text)}</pre>`;

/** `search` holds the filters of the list that the link is in, which the session's page keeps. */
export function sessionLink({ userId, sessionId }, search) {
  const href = address("session", { user: userId, id: sessionId, search: search || undefined });
  return html`<a class="mono" href=${href} title=${sessionId}>${sessionId.slice(0, 13)}</a>`;
}
