// Undo and redo. The browser's own cannot be used: any change to the page ends its run of typing, and a script's edit empties it.
const maxSteps = 200;

export class History {
  #texts;
  #at = 0;

  constructor(text) {
    this.#texts = [text];
  }

  // A text that continues the last step takes its place.
  record(text, continues) {
    if (text === this.#texts[this.#at]) return;
    this.#texts = [...this.#texts.slice(0, continues && this.#at > 0 ? this.#at : this.#at + 1), text].slice(-maxSteps);
    this.#at = this.#texts.length - 1;
  }

  // move goes back for -1 and forward for 1, and gives the text there, if there is one.
  move(step) {
    if (this.#at + step in this.#texts) return this.#texts[(this.#at += step)];
  }
}
