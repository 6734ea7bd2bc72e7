// Preact and htm, which index.html loads from their jars.

const { preact, preactHooks, htm } = globalThis;

export const html = htm.bind(preact.h);
export const { createContext, render } = preact;
export const { useContext, useEffect, useErrorBoundary, useId, useLayoutEffect, useRef, useState } =
  preactHooks;
