// Keeps the draft, the file and the preview in step. The one rule: nothing discards typing unasked.
import { connect, oneAtATime, sleep } from "../.page/live.js";
import { keepDraft, offerLeftOvers, openDrafts } from "./drafts.js";
import { draft, editor, isComposing, open, replace } from "./editor.js";
import { showPanel, showUnreachable } from "./panel.js";
import { showPreview } from "./preview.js";

const $ = id => document.getElementById(id);
const previewPause = 80;

let file = { serial: 0, text: "" }; // the newest version on disk
let base = ""; // the text of the file that the draft began from
let conflict = null; // a merge that waits for a choice
let wantsSave = false;
let saving = false;
let refusal = null; // why a text could not be saved or merged; it holds for that text alone
let previewRefusal = "";
let online = true;

const isDirty = () => editor.value !== base;
const needsSave = () => isDirty() || file.missing;

// ask gives an answer, or why there is none.
async function ask(path, options) {
  try {
    const response = await fetch(".app/" + path, options), { status } = response;
    return response.ok || status === 412 ? { status, answer: await response.json() } : { status, why: await response.text() };
  } catch {
    return { why: "The demo does not answer. Your draft is kept in this browser." };
  }
}

const refresh = oneAtATime(async () => {
  const { answer } = await ask("state");
  if (!answer) return;
  showPanel(answer.panel);
  if (answer.file.serial > file.serial) file = answer.file;
  if (editor.readOnly && file.revision) {
    open((base = file.text));
    openDrafts(answer.workspace);
    offerLeftOvers(restore);
  }
  update();
});

function update() {
  reconcile();
  preview();
  show();
}

// Merges and saves take turns, so that a tab never merges its own save.
const reconcile = oneAtATime(async () => {
  if (base === file.text) conflict = null;
  else if (!isComposing()) await merge();
  if (wantsSave && base === file.text) await save();
  show();
});

async function merge() {
  const asked = { base, file: file.text, draft: draft() };
  const { answer, why } = await ask("merge", { method: "POST", body: JSON.stringify(asked) });
  if (asked.base !== base || JSON.stringify(asked.draft) !== JSON.stringify(draft()) || isComposing()) return void reconcile();
  if (answer && !answer.overlaps) return accept(asked.file, answer.withDraft);
  wantsSave = false;
  if (answer) showConflict((conflict = { asked, ...answer }));
  else refusal = { text: asked.draft.text, why };
}

// accept makes next the draft, which has all that it should have of the file's text.
function accept(text, next) {
  base = text;
  conflict = refusal = null;
  replace(next);
  update();
}

async function save() {
  wantsSave = false;
  if (!needsSave() || file.problem && !file.missing) return;
  const text = editor.value;
  saving = true;
  const { status, answer, why } = await ask("document", { method: "PUT", body: text, headers: { "If-Match": file.revision } });
  saving = false;
  refusal = why && { text, why };
  if (!answer) return;
  if (answer.serial > file.serial) file = answer;
  if (status === 412) wantsSave = true; // after a merge
  else base = text;
  update();
  offerLeftOvers(restore);
}

function askToSave() {
  wantsSave = true;
  update();
}

const preview = oneAtATime(async () => {
  const text = editor.value, { status, answer, why } = await ask("preview", { method: "POST", body: text });
  previewRefusal = status ? why : "";
  if (answer && text === editor.value) showPreview(answer);
  show();
  if (answer) await sleep(previewPause);
});

function restore(left) {
  if (isDirty() || saving) return false;
  $("restored").hidden = false;
  accept(left.base, { ...draft(), text: left.text });
  return true;
}

function show() {
  $("conflict").hidden = !conflict;
  $("restored").hidden ||= !isDirty();
  $("save").disabled = !needsSave() || Boolean(conflict);
  $("saved").textContent = !needsSave() ? "Saved" : saving || wantsSave ? "Saving…" : "Unsaved";
  $("saved").classList.toggle("dirty", Boolean(needsSave()));
  $("problem").textContent = refusal?.text === editor.value && refusal.why || file.problem || previewRefusal || "";
  $("problem").hidden = !$("problem").textContent;
  keepDraft(base, editor.value);
}

function showConflict({ overlaps }) {
  $("overlaps").replaceChildren(...overlaps.map(overlap => {
    const pair = $("overlap").content.cloneNode(true);
    for (const side of pair.children) {
      const text = overlap[side.className].trim();
      side.textContent = text || "Nothing: these lines are gone.";
      side.classList.toggle("nothing", !text);
    }
    return pair;
  }));
}

// choose reports whether the choice still fits the draft. A key that was pressed since brings a new one.
function choose(side) {
  if (conflict?.asked.draft.text !== editor.value) return false;
  accept(conflict.asked.file, conflict[side]);
  editor.focus({ preventScroll: true });
  return true;
}

editor.addEventListener("edit", update);
$("save").addEventListener("click", askToSave);
$("keep-draft").addEventListener("click", () => choose("withDraft") && askToSave());
$("take-file").addEventListener("click", () => choose("withFile"));
$("discard").addEventListener("click", () => accept(file.text, { ...draft(), text: file.text }));
addEventListener("focus", () => offerLeftOvers(restore));
addEventListener("keydown", event => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s") return;
  event.preventDefault();
  askToSave();
});
addEventListener("beforeunload", event => {
  if (needsSave()) event.preventDefault(); // a private window keeps no draft
});

const views = document.querySelectorAll("nav button");
for (const view of views) {
  view.addEventListener("click", () => {
    document.body.dataset.view = view.dataset.view;
    for (const each of views) each.ariaPressed = each === view;
  });
}
if (/Mac|iPhone|iPad/.test(navigator.platform)) document.querySelector("kbd").textContent = "⌘S";

connect({
  onChange: refresh,
  onOnline(now) {
    if (online === (online = now)) return;
    if (!online) return showUnreachable();
    refusal = null;
    refresh();
  },
  onRefusal(why) {
    refusal = { text: editor.value, why };
    show();
  },
});
