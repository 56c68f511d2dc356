// Keeps what is typed in the browser's storage until it has been sent, across reloads, restarts and tabs.

import { idOf } from "./patch.js";

const prefix = "draft:";
const fieldsOf = form => [...form.querySelectorAll("textarea, input[type=text]")];

function save(form) {
  const fields = fieldsOf(form);
  if (fields.every(field => field.value === field.defaultValue)) return localStorage.removeItem(prefix + idOf(form));
  localStorage.setItem(prefix + idOf(form), JSON.stringify({
    title: form.dataset.draft, link: form.dataset.link, project: form.elements.project.value, values: fields.map(field => field.value),
  }));
}

export function discard(id) {
  localStorage.removeItem(prefix + id);
  clear(id);
}

function clear(id) {
  const form = document.getElementById(id);
  if (!form) return;
  for (const field of fieldsOf(form)) field.value = field.defaultValue;
  form.removeAttribute("data-open");
}

// Puts each draft into its form, and lists those whose form is not on this page.
export function restore({ open = false } = {}) {
  const elsewhere = [];
  for (const key of Object.keys(localStorage).filter(key => key.startsWith(prefix)).sort()) {
    const id = key.slice(prefix.length), draft = JSON.parse(localStorage.getItem(key)), form = document.getElementById(id);
    if (!form) {
      elsewhere.push({ id, ...draft });
      continue;
    }
    fieldsOf(form).forEach((field, i) => {
      if (field.value === draft.values[i] || field === document.activeElement && !open) return;
      field.value = draft.values[i];
      form.setAttribute("data-open", "");
    });
    const choice = form.querySelector(`option[value="${CSS.escape(draft.project)}"]`);
    if (choice) choice.selected = true;
  }
  list(elsewhere);
}

let listed = "[]";

function list(drafts) {
  if (listed === (listed = JSON.stringify(drafts))) return;
  const tray = document.getElementById("drafts");
  tray.hidden = drafts.length === 0;
  tray.querySelector("summary").textContent = drafts.length === 1 ? "1 unsent draft" : `${drafts.length} unsent drafts`;
  tray.querySelector("ul").replaceChildren(...drafts.map(draft => {
    const item = document.getElementById("draft").content.cloneNode(true);
    Object.assign(item.querySelector("a"), { textContent: draft.title, href: draft.link });
    item.querySelector("p").textContent = draft.values.join("\n").trim();
    item.querySelector("button").onclick = () => {
      discard(draft.id);
      restore();
    };
    return item;
  }));
}

addEventListener("input", event => {
  if (event.target.form?.dataset.draft) save(event.target.form);
});

addEventListener("storage", event => {
  if (event.key?.startsWith(prefix) && event.newValue === null) clear(event.key.slice(prefix.length));
  restore({ open: true });
});
