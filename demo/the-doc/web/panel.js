// The watcher's state and its recent events.
const $ = (id) => document.getElementById(id);

const meanings = {
  starting: "Bringing up the agent.",
  listening: "Save, and the agent gets the diff.",
  receiving: "A change is on its way to the agent.",
  working: "The agent is reading and revising.",
  finished: "Your turn. Save again at any time.",
  failed: "Your save is safe in the file.",
  offline: "You can still write and save.",
};

function showState(state, meaning) {
  document.body.dataset.state = state;
  $("state").textContent = $("pill").textContent = state[0].toUpperCase() + state.slice(1);
  $("meaning").textContent = meaning;
}

function row({ time, kind, text }) {
  const item = document.createElement("li");
  const words = document.createElement("span");
  const clock = document.createElement("time");
  item.dataset.kind = kind;
  words.textContent = text;
  clock.textContent = new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
  item.append(words, clock);
  return item;
}

export function showPanel({ state, standIn, entries }) {
  showState(state, meanings[state]);
  $("stand-in").hidden = !standIn;
  $("entries").replaceChildren(...entries.map(row));
}

export function showUnreachable() {
  showState("offline", "The demo does not answer. What you type is kept in this browser.");
}
