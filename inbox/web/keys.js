// The keyboard. A key presses the element that names it in data-key, in the current card or else outside the cards.

export const cards = () => [...document.querySelectorAll(".card")];
export const currentCard = () => document.activeElement.closest(".card");

function move(step) {
  const all = cards(), current = currentCard();
  const next = current ? all[all.indexOf(current) + step] : all.find(card => card.getBoundingClientRect().top >= 0) ?? all.at(-1);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function close(form) {
  form.removeAttribute("data-open");
  document.activeElement.blur();
  form.closest(".card")?.focus();
}

addEventListener("keydown", event => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (key === "Escape" && target.form) {
    event.preventDefault(); // a search field would be emptied
    return close(target.form);
  }
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input, textarea, select")) return;
  if (key === "j" || key === "k") return move(key === "j" ? 1 : -1);
  const named = [...document.querySelectorAll("[data-key]")].filter(element => element.dataset.key === key && !element.closest("[hidden]"));
  const element = named.find(element => [currentCard(), null].includes(element.closest(".card")));
  if (!element || event.repeat) return; // a key that is held must not apply one fix after another
  event.preventDefault();
  if (element.matches("input, textarea")) element.focus();
  else element.click();
});

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.opens) {
    const form = document.getElementById(button.dataset.opens);
    for (const other of form.parentNode.querySelectorAll("[data-open]")) other.removeAttribute("data-open");
    form.setAttribute("data-open", "");
    form.querySelector("textarea, input[type=text], button").focus();
  } else if (button?.hasAttribute("data-closes")) {
    close(button.form);
  }
});
