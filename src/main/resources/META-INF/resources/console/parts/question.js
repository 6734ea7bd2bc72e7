// The confirmation dialog. There is only one, so two can never be open at once.

import { html, useLayoutEffect, useRef } from "../core/preact.js";
import { shared } from "../core/shared.js";
import { change } from "./notice.js";

const question = shared(null);

/** Takes `{title, body, verb, action}`. The action runs as a `change`. */
export function ask(asked) {
  if (!question.get()) question.set(asked);
}

export function Question() {
  const asked = question.use();
  const dialog = useRef();

  useLayoutEffect(() => {
    if (asked && !dialog.current.open) dialog.current.showModal();
  }, [asked]);
  useLayoutEffect(() => {
    const leave = () => dialog.current.close();
    addEventListener("hashchange", leave);
    return () => {
      removeEventListener("hashchange", leave);
      question.set(null);
    };
  }, []);

  const answer = (isYes) => (event) => {
    // The second half of a double click was aimed at the page below.
    if (event.detail > 1) return;
    dialog.current.close();
    question.set(null);
    if (isYes) change(asked.action);
  };
  // Cancel has the focus, so a stray Enter changes nothing.
  return html`<dialog
    ref=${dialog} aria-labelledby="question" onClose=${() => dialog.current.open || question.set(null)}
  >
    ${
      asked &&
      html`
        <h2 id="question">${asked.title}</h2>
        <div class="stack">${asked.body}</div>
        <div class="actions">
          <button type="button" autofocus onClick=${answer(false)}>${asked.no ?? "Cancel"}</button>
          <button type="button" class="solid danger" onClick=${answer(true)}>${asked.verb}</button>
        </div>`
    }
  </dialog>`;
}

export const AskingButton = ({ question: asked, children, ...button }) =>
  html`<button type="button" onClick=${() => ask(asked)} ...${button}>${children}</button>`;
