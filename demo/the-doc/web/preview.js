// The rendered draft. It follows the editor, and leads to the agent's edits and to headings.
import { caretRow, editor, markRows, rows, scrollEditor, scroller as editorScroller } from "./editor.js";

const article = document.getElementById("article");
const legend = document.getElementById("legend");
const scroller = article.closest(".scroll");

let shownHTML;
let revisedTexts = [];
let places = []; // the first line of each of the agent's edits
let visits = 0;
let followsCaret = false;

// The server has escaped the document's text, and the page's policy runs no script but ours.
export function showPreview({ html, revised = [], cut = [] }) {
  if (html !== shownHTML) article.innerHTML = shownHTML = html;
  markRows({ revised, cut });
  const firsts = [...new Set([...revised.filter(line => !revised.includes(line - 1)).sort((a, b) => a - b), ...cut])];
  if (firsts.length !== places.length) visits = 0;
  places = firsts;
  legend.hidden = places.length === 0;
  legend.lastElementChild.textContent = places.length === 1 ? "1 edit" : `${places.length} edits`;

  const blocks = [...article.querySelectorAll(".revised")], fresh = blocks.find(block => !revisedTexts.includes(block.textContent));
  revisedTexts = blocks.map(block => block.textContent);
  if (followsCaret) alignCaret();
  else if (fresh && !isInView(fresh)) fresh.scrollIntoView({ block: "center" });
  followsCaret = false;
}

const topOf = element => element.getBoundingClientRect().top - scroller.getBoundingClientRect().top + scroller.scrollTop;
const isInView = element => topOf(element) >= scroller.scrollTop && topOf(element) + element.offsetHeight <= scroller.scrollTop + scroller.clientHeight;

// align puts the preview's counterpart of a height in the editor level with it. Between two blocks it goes in proportion.
function align(y) {
  let above = { from: 0, to: 0 }, below = { from: editorScroller.scrollHeight, to: scroller.scrollHeight };
  const blocks = [...article.querySelectorAll("[data-line]")].filter(block => rows[block.dataset.line - 1]);
  const pair = block => ({ from: rows[block.dataset.line - 1].offsetTop, to: topOf(block) });
  const last = blocks.findLastIndex(block => rows[block.dataset.line - 1].offsetTop <= y);
  if (last >= 0) above = pair(blocks[last]);
  if (last + 1 < blocks.length) below = pair(blocks[last + 1]);
  const counterpart = above.to + (below.to - above.to) * (y - above.from) / (below.from - above.from || 1);
  scroller.scrollTop = counterpart - (y - editorScroller.scrollTop);
}

function alignCaret() {
  const { scrollTop, clientHeight } = editorScroller;
  align(Math.max(scrollTop, Math.min(caretRow().offsetTop, scrollTop + clientHeight - 60)));
}

editor.addEventListener("edit", () => (followsCaret = true));
editor.addEventListener("moved", () => {
  // The level moves down the pane with the scrolling, so that both panes reach their two ends together.
  const { scrollTop, scrollHeight, clientHeight } = editorScroller;
  align(scrollHeight * scrollTop / (scrollHeight - clientHeight || 1));
});

legend.addEventListener("click", () => {
  const row = rows[places[visits++ % places.length] - 1];
  if (!row) return;
  scrollEditor(row.offsetTop - editorScroller.clientHeight / 3);
  align(row.offsetTop);
});

// heading finds one by the name that GitHub gives it. Headings get no id, which could be one of the page's own.
function heading(name) {
  const seen = new Map();
  return [...article.querySelectorAll("h1, h2, h3, h4, h5, h6")].find(each => {
    const plain = each.textContent.trim().toLowerCase().replace(/[^\p{L}\p{N}\p{M}_ -]/gu, "").replaceAll(" ", "-"), earlier = seen.get(plain) ?? 0;
    seen.set(plain, earlier + 1);
    return encodeURI(earlier ? `${plain}-${earlier}` : plain).toLowerCase() === name.toLowerCase();
  });
}

article.addEventListener("click", event => {
  const link = event.target.closest("a"), address = link?.getAttribute("href");
  if (!link) return;
  if (address && !address.startsWith("#")) return void Object.assign(link, { target: "_blank", rel: "noreferrer" });
  event.preventDefault();
  (address === "#" ? article : heading(address.slice(1)))?.scrollIntoView();
});
