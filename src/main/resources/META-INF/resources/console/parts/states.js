// The loading, empty and error states.

import { html } from "../core/preact.js";
import { explain } from "../text/errors.js";

export function Loading() {
  return html`<div class="card loading" aria-busy="true">
    <span class="spoken">Loading</span><i /><i /><i />
  </div>`;
}

export function Empty({ title, children }) {
  return html`<div class="card empty">
    <p class="lead">${title}</p>
    <p class="muted">${children}</p>
  </div>`;
}

export function Callout({ kind, title, label, children }) {
  return html`<section class="callout ${kind}" aria-label=${label}>
    ${title && html`<p class="lead">${title}</p>`}${children}
  </section>`;
}

/** Renders a poll's data with `show`. The frame reports an unreachable server, once for all. */
export function Loaded({ poll: { data, error }, show }) {
  const hasData = data !== undefined;
  const failure = error && !(hasData && error.unanswered);
  return html`
    ${
      failure &&
      html`<${Callout} kind="bad" title=${hasData ? "This is out of date" : "This cannot be loaded"}>
        <p>${explain(error)} The console keeps trying.</p>
      <//>`
    }
    ${hasData ? show(data) : !error && html`<${Loading} />`}`;
}
