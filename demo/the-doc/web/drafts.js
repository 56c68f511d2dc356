// Keeps each tab's unsaved draft in the browser. A tab holds a lock for as long as it lives, which tells whose draft is left over.
import { Drafts } from "../.page/storage.js";

const own = crypto.randomUUID();
const reloadTakes = 1000; // until the page before this one has let go of its lock
let drafts;

await new Promise(held => navigator.locks.request(own, () => new Promise(() => held())));

export function openDrafts(workspace) {
  drafts = new Drafts(`the-doc:${workspace}:`);
}

export function keepDraft(base, text) {
  if (text === base) drafts?.drop(own);
  else drafts?.keep(own, { base, text });
}

// offerLeftOvers passes the drafts of tabs that are gone to take, which reports whether it has made one its own.
export function offerLeftOvers(take) {
  for (const id of drafts?.ids() ?? []) {
    navigator.locks.request(id, { signal: AbortSignal.timeout(reloadTakes) }, () => {
      const draft = drafts.get(id);
      if (draft && take(draft)) drafts.drop(id);
    }).catch(() => {}); // its tab is open
  }
}
