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

  // keep reports whether there was room. If not, the draft stays as it was last kept.
  keep(id, draft) {
    try {
      localStorage.setItem(this.prefix + id, JSON.stringify(draft));
      return true;
    } catch {
      return false;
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
