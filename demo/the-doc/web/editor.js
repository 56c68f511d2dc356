// A see-through textarea over a copy of its lines, which carries the numbers, colours and highlights.
export const editor = document.getElementById("editor");
const lines = document.getElementById("lines");

export function paint(revised) {
  const marked = new Set(revised);
  const texts = editor.value.split("\n");
  while (lines.children.length > texts.length) lines.lastChild.remove();
  const rows = [...lines.children];
  texts.forEach((text, i) => {
    const row = rows[i] ?? lines.appendChild(document.createElement("div"));
    if (row.textContent !== text) row.textContent = text;
    row.classList.toggle("heading", /^#{1,6} /.test(text));
    row.classList.toggle("revised", marked.has(i + 1));
  });
}

// replaceText changes only the part that differs, so that the caret stays with its text.
export function replaceText(text) {
  const old = editor.value;
  if (old === text) return;
  const most = Math.min(old.length, text.length);
  let start = 0;
  let end = 0;
  while (start < most && old[start] === text[start]) start++;
  while (end < most - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  editor.setRangeText(text.slice(start, text.length - end), start, old.length - end, "preserve");
}
