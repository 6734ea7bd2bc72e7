import { useLayoutEffect, useState } from "./preact.js";

/** A value that any code may set. A component that calls `use` is drawn again when it changes. */
export function shared(value) {
  const readers = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const reader of readers) reader(next);
    },
    use() {
      const [, setSeen] = useState(value);
      useLayoutEffect(() => {
        readers.add(setSeen);
        return () => readers.delete(setSeen);
      }, []);
      return value;
    },
  };
}
