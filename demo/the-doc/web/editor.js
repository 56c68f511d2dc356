// A see-through textarea over a copy of its lines, which carries the numbers, colours and highlights.
import { History } from "./history.js";

export const editor = document.getElementById("editor");
export const rows = document.getElementById("lines").children;
export const scroller = editor.closest(".scroll");

// The keys whose edits make one step of undo for as long as they follow each other.
const runs = { insertText: "typing", insertLineBreak: "typing", insertCompositionText: "typing", deleteContentBackward: "deleting", deleteContentForward: "deleting" };

let history = new History("");
let run = null; // the kind of the last edit, and where it left the caret
let continuesRun = false;
let composing = false;
let painted = [];
let ownScroll;

export const isComposing = () => composing;
export const draft = () => ({ text: editor.value, start: editor.selectionStart, end: editor.selectionEnd });
export const caretRow = () => rows[editor.value.slice(0, editor.selectionEnd).split("\n").length - 1];

// common counts what two strings or lists share at their start and at their end.
function common(a, b) {
  const most = Math.min(a.length, b.length);
  let start = 0, end = 0;
  while (start < most && a[start] === b[start]) start++;
  while (end < most - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  return { start, end };
}

function paint() {
  const texts = editor.value.split("\n"), { start, end } = common(painted, texts), fresh = new DocumentFragment();
  for (const row of [...rows].slice(start, painted.length - end)) row.remove();
  for (const text of texts.slice(start, texts.length - end)) {
    fresh.append(Object.assign(document.createElement("div"), { textContent: text, className: /^#{1,6} /.test(text) ? "heading" : "" }));
  }
  document.getElementById("lines").insertBefore(fresh, rows[start] ?? null);
  painted = texts;
}

export function markRows({ revised = [], cut = [] }) {
  [...rows].forEach((row, i) => {
    row.classList.toggle("revised", revised.includes(i + 1));
    row.classList.toggle("cut", cut.includes(i + 1));
  });
}

function put({ text, start, end }) {
  const direction = editor.selectionDirection;
  editor.value = text;
  editor.setSelectionRange(start, end, direction);
  run = null;
  paint();
}

// open shows a first text, which undo does not take back.
export function open(text) {
  put({ text, start: 0, end: 0 });
  history = new History(text);
  editor.readOnly = false;
}

// replace is one step of undo. A caret that is in view stays where it is on the screen.
export function replace(next) {
  if (next.text === editor.value) return;
  const { offsetTop, offsetHeight } = caretRow(), top = scroller.scrollTop;
  put(next);
  history.record(next.text, false);
  if (offsetTop + offsetHeight > top && offsetTop < top + scroller.clientHeight) scrollEditor(top + caretRow().offsetTop - offsetTop);
}

// scrollEditor leaves the preview where it is.
export function scrollEditor(top) {
  scroller.scrollTop = top;
  ownScroll = scroller.scrollTop;
}

function undo(event, step) {
  event.preventDefault();
  const text = history.move(step);
  if (text === undefined) return;
  const caret = text.length - common(editor.value, text).end;
  put({ text, start: caret, end: caret });
  editor.focus({ preventScroll: true });
  caretRow().scrollIntoView({ block: "nearest" });
  editor.dispatchEvent(new Event("edit"));
}

// The editor sends "edit" when the person changes the text, and "moved" when they scroll it.
editor.addEventListener("beforeinput", event => {
  if (event.inputType.startsWith("history")) return undo(event, event.inputType === "historyUndo" ? -1 : 1);
  continuesRun = Boolean(run?.kind) && run.kind === runs[event.inputType] && editor.selectionStart === run.caret && editor.selectionEnd === run.caret;
});
editor.addEventListener("input", event => {
  history.record(editor.value, continuesRun);
  run = { kind: runs[event.inputType], caret: editor.selectionEnd };
  paint();
  editor.dispatchEvent(new Event("edit"));
});
editor.addEventListener("compositionstart", () => (composing = true));
editor.addEventListener("compositionend", () => {
  composing = false;
  editor.dispatchEvent(new Event("edit"));
});
scroller.addEventListener("scroll", () => {
  if (scroller.scrollTop !== ownScroll) editor.dispatchEvent(new Event("moved"));
  ownScroll = undefined;
});
addEventListener("keydown", event => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || composing) return;
  const key = event.key.toLowerCase();
  if (key === "z") undo(event, event.shiftKey ? 1 : -1);
  else if (key === "y" && event.ctrlKey) undo(event, 1);
});
