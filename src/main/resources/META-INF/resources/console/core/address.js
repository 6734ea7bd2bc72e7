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
