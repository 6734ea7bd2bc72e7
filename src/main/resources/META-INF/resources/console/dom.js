// Builds and updates the page. Strings always become text nodes, so users' text is never markup.

const HANDLERS = ["onclick", "oninput", "onsubmit"];

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) node[name] = value;
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

/**
 * Makes a region show new children, changing only what differs, so that a refresh keeps the
 * focus and the selection. A node is reused only for one with the same `data-key`, so a focused
 * button never comes to act on another row.
 */
export function update(region, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const keys = new Set(wanted.map(keyOf));
  for (const old of [...region.childNodes]) {
    if (!keys.has(keyOf(old))) old.remove();
  }
  wanted.forEach((next, index) => {
    const old = region.childNodes[index];
    if (old && keyOf(old) === keyOf(next)) patch(old, next);
    else region.insertBefore(next, old ?? null);
  });
  while (region.childNodes.length > wanted.length) region.lastChild.remove();
}

function patch(old, next) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const handler of HANDLERS) old[handler] = next[handler];
  update(old, ...next.childNodes);
}

function keyOf(node) {
  return `${node.nodeName} ${node.dataset?.key ?? ""}`;
}

function present(children) {
  return children.flat().filter((child) => child !== false && child !== undefined && child !== null);
}
