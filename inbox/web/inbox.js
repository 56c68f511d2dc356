// Keeps the page current, and sends its forms.

import { connect, oneAtATime, sleep } from "../.page/live.js";
import { discard, restore } from "./drafts.js";
import { cards, currentCard } from "./keys.js";
import { idOf, patch } from "./patch.js";

const recheckEvery = 30_000; // for what changes no state: the time, and files that nothing watches
const toastLife = 10_000;

const $ = id => document.getElementById(id);

const refresh = oneAtATime(async () => {
  if (document.hidden) return;
  try {
    const began = performance.now(), response = await fetch(location.href);
    if (!response.ok) throw new Error(await response.text());
    show(new DOMParser().parseFromString(await response.text(), "text/html"));
    await sleep(Math.min(performance.now() - began, 500) / 2); // a streaming reply must not keep the server busy
  } catch (error) {
    if (!(error instanceof TypeError)) toast({ text: error.message, failed: true }); // else the page is offline, and says so
  }
});

function show(next) {
  const current = currentCard(), place = cards().indexOf(current);
  document.title = next.title;
  patch($("page"), next.getElementById("page"));
  restore();
  if (current && !currentCard()) (current.isConnected ? current : cards()[place] ?? cards().at(-1))?.focus({ preventScroll: true });
}

function setOnline(online) {
  $("offline").hidden = online;
  document.body.dataset.online = online;
}

let toastTimer;

function toast({ text, failed, undo }, project) {
  clearTimeout(toastTimer);
  $("toast").hidden = false;
  $("toast").classList.toggle("failed", Boolean(failed));
  $("toast").firstChild.textContent = text;
  $("revert").hidden = !undo;
  $("revert").onclick = () => {
    hideToast();
    post("do/" + undo.action, new URLSearchParams({ project, id: undo.id }));
  };
  if (!failed) toastTimer = setTimeout(hideToast, toastLife);
}

function hideToast() {
  $("toast").hidden = true;
}

// post reports whether the action was carried out.
async function post(address, body) {
  let outcome;
  try {
    const response = await fetch(address, { method: "POST", body });
    outcome = response.ok ? await response.json() : { text: await response.text(), failed: true };
  } catch {
    outcome = { text: "The inbox did not answer. What you typed is kept.", failed: true };
  }
  toast(outcome, body.get("project"));
  return !outcome.failed;
}

addEventListener("submit", async event => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.hasAttribute("aria-busy")) return;
  const fields = () => new URLSearchParams(new FormData(form)), sent = fields();
  form.setAttribute("aria-busy", "true");
  const done = await post(form.getAttribute("action"), sent);
  form.removeAttribute("aria-busy");
  if (done && idOf(form) && String(sent) === String(fields())) { // what was typed meanwhile stays
    if (form.contains(document.activeElement)) form.closest(".card")?.focus({ preventScroll: true });
    discard(idOf(form));
  }
  refresh();
});

$("hide").onclick = hideToast;
document.addEventListener("visibilitychange", refresh);
addEventListener("focus", refresh);
setInterval(() => $("offline").hidden && refresh(), recheckEvery);
restore({ open: true });
connect({ onChange: refresh, onOnline: setOnline, onRefusal: text => toast({ text, failed: true }) });
