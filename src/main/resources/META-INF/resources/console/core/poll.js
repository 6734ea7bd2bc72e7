import { useLayoutEffect, useState } from "./preact.js";

export const REFRESH_MILLIS = 2000;
const polls = new Set();

/** Reloads every poll on the screen now. */
export function refresh() {
  for (const poll of polls) poll();
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());

/**
 * Loads now, at each refresh, and whenever `inputs` change. Gives `{data, time, current, error}`.
 * The last data stays through an error and through new inputs, when it is no longer `current`.
 * `load` gets what it last gave for the same inputs.
 */
export function usePoll(load, inputs = []) {
  const key = JSON.stringify(inputs, (_, value) =>
    typeof value === "bigint" ? String(value) : value,
  );
  const [state, setState] = useState({});

  useLayoutEffect(() => {
    let newest = 0;
    let timer;
    let last;
    async function poll() {
      clearTimeout(timer);
      const mine = ++newest;
      const outcome = await load(last).then(
        (data) => ({ data, key, time: new Date(), error: undefined }),
        (error) => ({ error }),
      );
      if (mine !== newest) return;
      if (!outcome.error) last = outcome.data;
      setState((before) => ({ ...before, ...outcome }));
      timer = setTimeout(() => document.hidden || poll(), REFRESH_MILLIS);
    }
    polls.add(poll);
    poll();
    return () => {
      polls.delete(poll);
      clearTimeout(timer);
      newest++;
    };
  }, [key]);

  return { ...state, current: state.key === key };
}
