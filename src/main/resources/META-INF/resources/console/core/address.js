// The address after the #, which names a page and its parameters.

import { queryString } from "./api.js";
import { useLayoutEffect, useState } from "./preact.js";

export function address(page, parameters = {}) {
  const query = String(queryString(parameters));
  return query ? `#/${page}?${query}` : `#/${page}`;
}

function read(visit) {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { name, parameters: Object.fromEntries(new URLSearchParams(query)), visit };
}

/** The page's name and parameters, as the address has them now. */
export const here = () => read();

/** Changes the named page's parameters in place. `change` gets the present ones. */
export function rewrite(page, change) {
  const { name, parameters } = here();
  // A click may have changed the URL just before the page is unmounted.
  if (name === page) history.replaceState(null, "", address(page, change(parameters)));
}

/** `visit` counts navigations. A page that rewrites its own address does not count. */
export function useAddress() {
  const [current, setCurrent] = useState(() => read(0));
  useLayoutEffect(() => {
    const move = () => setCurrent((before) => read(before.visit + 1));
    addEventListener("hashchange", move);
    return () => removeEventListener("hashchange", move);
  }, []);
  return current;
}
