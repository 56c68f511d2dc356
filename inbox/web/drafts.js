// Keeps what is typed in the browser's storage until it has been sent, across reloads, restarts and tabs.

import { Drafts } from "../.page/storage.js";
import { idOf } from "./patch.js";

const drafts = new Drafts("draft:");
const fieldsOf = form => [...form.querySelectorAll("textarea, input[type=text]")];

function save(form) {
  const fields = fieldsOf(form);
  if (fields.every(field => field.value === field.defaultValue)) return drafts.drop(idOf(form));
  drafts.keep(idOf(form), {
    title: form.dataset.draft, link: form.dataset.link, project: form.elements.project.value, values: fields.map(field => field.value),
  });
}

export function discard(id) {
  drafts.drop(id);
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
  for (const id of drafts.ids()) {
    const draft = drafts.get(id), form = document.getElementById(id);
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

function list(unsent) {
  if (listed === (listed = JSON.stringify(unsent))) return;
  const tray = document.getElementById("drafts");
  tray.hidden = unsent.length === 0;
  tray.querySelector("summary").textContent = unsent.length === 1 ? "1 unsent draft" : `${unsent.length} unsent drafts`;
  tray.querySelector("ul").replaceChildren(...unsent.map(draft => {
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

drafts.onOtherTab((id, isDropped) => {
  if (isDropped) clear(id);
  restore({ open: true });
});
