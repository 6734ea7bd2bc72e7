// Runs a change and shows its result in a notice. Only a success notice disappears by itself.

import { refresh } from "../core/poll.js";
import { html, useLayoutEffect } from "../core/preact.js";
import { shared } from "../core/shared.js";
import { explain } from "../text/errors.js";

const NOTICE_MILLIS = 6000;
const PATIENCE_MILLIS = 700;
const UNKNOWN =
  "No answer came, so this may or may not have been done. Check the page before you try again.";

const notice = shared(null);

/** `action` resolves to a sentence, or to `{kind, text}` if that is no plain success. */
export async function change(action) {
  const waiting = { kind: "plain", text: "Waiting for Hearth…", pending: true };
  notice.set(null);
  const timer = setTimeout(() => notice.set(waiting), PATIENCE_MILLIS);
  try {
    const outcome = await action();
    notice.set(outcome.text ? outcome : { kind: "good", text: outcome });
  } catch (error) {
    notice.set(
      error.unanswered
        ? { kind: "warn", text: UNKNOWN, lasting: true }
        : { kind: "bad", text: `That was not done. ${explain(error)}`, lasting: true },
    );
  }
  clearTimeout(timer);
  refresh();
}

export function Notice() {
  const shown = notice.use();
  useLayoutEffect(() => {
    if (!shown || shown.lasting || shown.pending) return;
    const timer = setTimeout(() => notice.set(null), NOTICE_MILLIS);
    return () => clearTimeout(timer);
  }, [shown]);
  useLayoutEffect(() => () => notice.set(null), []);

  return html`<div class="notices">
    <div role="status">
      ${shown && !shown.lasting && html`<p class="notice ${shown.kind}">${shown.text}</p>`}
    </div>
    ${
      shown?.lasting &&
      html`<div class="notice ${shown.kind}">
        <p role="alert">${shown.text}</p>
        <button type="button" class="small" onClick=${() => notice.set(null)}>Dismiss</button>
      </div>`
    }
  </div>`;
}
