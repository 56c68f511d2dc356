// Keeps the draft, the file and the preview in step. The one rule: nothing replaces unsaved typing unasked.
import { editor, paint, replaceText } from "./editor.js";
import { showPanel, showUnreachable } from "./panel.js";

const $ = (id) => document.getElementById(id);
const unreachable = "The demo is not running. Your draft stays here until it is back.";

let file = { serial: 0, revision: "", text: "", html: "" }; // the newest version on disk
let base = file; // the version that the draft began from
let saving = false;
let saveAgain = false;
let refusal = "";
let previewTimer;
let previews = 0;
let shownHTML;

const isDirty = () => editor.value !== base.text;
const inConflict = () => !saving && file.revision !== base.revision;

function receive(version) {
  if (version.serial > file.serial) file = version;
  update();
}

function update() {
  if (!saving && (!isDirty() || editor.value === file.text)) {
    replaceText(file.text);
    base = file;
  }
  const isFile = editor.value === file.text;
  const showsFile = isFile || inConflict();
  paint(isFile ? file.revised : null);
  clearTimeout(previewTimer);
  previews++;
  if (showsFile) showHTML(file.html);
  else previewTimer = setTimeout(previewDraft, 80);

  editor.readOnly = !file.revision;
  $("showing").textContent = inConflict() ? "The file’s version" : "Preview";
  $("legend").hidden = !(showsFile && file.revised?.length);
  $("conflict").hidden = !inConflict();
  $("save").disabled = !isDirty() || inConflict();
  $("saved").textContent = saving ? "Saving…" : isDirty() ? "Unsaved" : "Saved";
  $("saved").classList.toggle("dirty", isDirty());
  showProblem();
}

function showProblem() {
  $("problem").textContent = file.problem || refusal;
  $("problem").hidden = !$("problem").textContent;
}

// The server has escaped the document's text, and the page's policy runs no script but ours.
function showHTML(html) {
  if (html === shownHTML) return;
  $("article").innerHTML = shownHTML = html;
  for (const link of $("article").querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  $("article").querySelector(".revised")?.scrollIntoView({ block: "nearest" });
}

// ask gives a version, or nothing after it has said why.
async function ask(path, options) {
  let version;
  try {
    const response = await fetch(path, options);
    if (response.ok || response.status === 412) version = { ...(await response.json()), accepted: response.ok };
    refusal = version ? "" : await response.text();
  } catch {
    refusal = unreachable;
  }
  showProblem();
  return version;
}

async function previewDraft() {
  const asked = previews;
  const version = await ask("/.app/preview", { method: "POST", body: editor.value });
  if (version && asked === previews) showHTML(version.html);
}

async function save() {
  saveAgain = saving;
  if (saving || !isDirty() || inConflict()) return;
  saving = true;
  update();
  const version = await ask("/.app/document", { method: "PUT", body: editor.value, headers: { "If-Match": base.revision } });
  saving = false;
  if (version?.accepted) base = version;
  receive(version ?? file);
  if (!version) clearTimeout(previewTimer); // a preview that works would hide why the save did not
  else if (saveAgain) save();
}

editor.addEventListener("input", update);
$("save").addEventListener("click", save);
$("take-file").addEventListener("click", () => {
  replaceText(file.text);
  update();
});
$("keep-draft").addEventListener("click", () => {
  base = file;
  save();
});
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s") {
    event.preventDefault();
    save();
  }
});
addEventListener("beforeunload", (event) => {
  if (isDirty()) event.preventDefault();
});

const tabs = document.querySelectorAll("nav button");
for (const tab of tabs) {
  tab.addEventListener("click", () => {
    document.body.dataset.view = tab.dataset.view;
    for (const each of tabs) each.ariaPressed = each === tab;
  });
}
if (/Mac|iPhone|iPad/.test(navigator.platform)) document.querySelector("kbd").textContent = "⌘S";

const events = new EventSource("/.app/events");
events.addEventListener("document", (event) => receive(JSON.parse(event.data)));
events.addEventListener("panel", (event) => showPanel(JSON.parse(event.data)));
events.addEventListener("error", () => showUnreachable(unreachable));
events.addEventListener("open", () => (refusal = ""));
