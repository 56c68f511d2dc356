// Keeps what is typed in the browser's storage, which outlasts reloads and restarts and is shared by the tabs.

export class Drafts {
  constructor(prefix) {
    this.prefix = prefix;
  }

  ids() {
    return Object.keys(localStorage).filter(key => key.startsWith(this.prefix)).map(key => key.slice(this.prefix.length)).sort();
  }

  get(id) {
    return JSON.parse(localStorage.getItem(this.prefix + id));
  }

  keep(id, draft) {
    try {
      localStorage.setItem(this.prefix + id, JSON.stringify(draft));
    } catch {
      // There is no room, so the draft stays as it was last kept.
    }
  }

  drop(id) {
    localStorage.removeItem(this.prefix + id);
  }

  onOtherTab(changed) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.prefix)) changed(key.slice(this.prefix.length), newValue === null);
    });
  }
}
