import { rewrite } from "../core/address.js";
import { html, useId, useLayoutEffect, useState } from "../core/preact.js";

const TYPING_MILLIS = 250;

/** Debounces typed text. `atOnce` skips the delay, for a change that was not typed. */
export function useSettled(text, atOnce = false) {
  const [settled, setSettled] = useState(text);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(text), atOnce ? 0 : TYPING_MILLIS);
    return () => clearTimeout(timer);
  }, [text, atOnce]);
  return atOnce ? text : settled;
}

/**
 * A list's filters, which live in its address. Gives the settled `filters` without the blank ones,
 * and `bind(name)`, which makes a control's properties. What fails `mayShow` stays out of the address.
 */
export function useFilters(page, parameters, mayShow = () => true) {
  // The parameter `pages` is no filter, and belongs to usePages.
  const { pages: _, ...start } = parameters;
  const [{ typed, atOnce }, setEntry] = useState({ typed: start });
  const given = Object.entries(typed).filter(([, value]) => value.trim());
  const filters = JSON.parse(useSettled(JSON.stringify(Object.fromEntries(given)), atOnce));
  const shown = mayShow(filters) && JSON.stringify(filters);

  useLayoutEffect(() => {
    if (shown) rewrite(page, ({ pages }) => ({ ...JSON.parse(shown), pages }));
  }, [page, shown]);

  const bind = (name) => ({
    value: typed[name] ?? "",
    set: (value, isChosen) =>
      setEntry((before) => ({ typed: { ...before.typed, [name]: value }, atOnce: isChosen })),
  });
  return {
    filters,
    bind,
    isFiltered: Object.keys(filters).length > 0,
    clear: () => setEntry({ typed: {}, atOnce: true }),
  };
}

export const Filters = ({ children }) =>
  html`<form class="filters" role="search" onSubmit=${(event) => event.preventDefault()}>
    ${children}
  </form>`;

export function Field({ label, value, set, ...input }) {
  return html`<label class="field">
    <span>${label}</span>
    <input
      type="search" autocomplete="off" autocapitalize="off" spellcheck=${false}
      value=${value} onInput=${(event) => set(event.target.value)} ...${input}
    />
  </label>`;
}

/** One of a few options, each a pair of its value and its text. */
export function Choice({ label, options, value, set }) {
  const name = useId();
  const option = ([own, text]) => html`<label>
    <input type="radio" name=${name} checked=${own === value} onChange=${() => set(own, true)} />
    <span>${text}</span>
  </label>`;
  return html`<div class="choice" role="radiogroup" aria-label=${label}>${options.map(option)}</div>`;
}

export const ClearFilters = ({ clear }) =>
  html`<button type="button" class="small" onClick=${clear}>Clear the filters</button>`;
