// Brings the page up to date in place, so that focus, selection, scrolling and typed text stay.

// These attributes belong to the script, and the server knows nothing of them.
const ours = new Set(["data-open", "aria-busy"]);

export function patch(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old.isEqualNode(next)) return;
  for (const name of old.getAttributeNames()) {
    if (!ours.has(name) && !next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, next);
}

// Children are matched by id, and those without one by their order.
function patchChildren(old, next) {
  const unnamed = [...old.childNodes].filter(node => !idOf(node));
  const named = new Map([...old.children].map(node => [idOf(node), node]));
  const wanted = [...next.childNodes].map(node => {
    const match = idOf(node) ? named.get(idOf(node)) : unnamed.shift();
    if (!match || kindOf(match) !== kindOf(node)) return node;
    patch(match, node);
    return match;
  });
  const staying = new Set(wanted);
  for (const node of [...old.childNodes]) {
    if (staying.has(node)) continue;
    if (isBeingTypedIn(node)) node.setAttribute("data-gone", "");
    else node.remove();
  }
  let at = old.firstChild;
  for (const node of wanted) {
    while (at && !staying.has(at)) at = at.nextSibling;
    if (node === at) at = at.nextSibling;
    else old.insertBefore(node, at);
  }
}

// A form's id property would be its field of that name.
export const idOf = node => node.getAttribute?.("id");

// A button that has the focus never turns into another action.
const kindOf = node => node.nodeName + (node.getAttribute?.("action") ?? "");

function isBeingTypedIn(node) {
  const field = document.activeElement;
  return node.contains(field) && field.matches("[data-draft]:not([aria-busy]) :is(textarea, input)") && field.value !== field.defaultValue;
}
