// Shortcuts. Outside a text field, a key presses the element that has it as data-key.
// Inside one, Escape leaves it, and Ctrl+Enter presses the form's data-default button, as Enter does with data-enter.
// Outside any field, Enter presses that button if it has data-idle.
"use strict";

(() => {
  const typing = (element) => element.matches("textarea, select, input:not([type=radio], [type=checkbox])");

  // On an Arabic or Ge'ez layout, and for AZERTY's digits, a key counts by its place on the keyboard.
  function nameOf(event) {
    if (/^[a-z0-9]$/i.test(event.key)) return event.key.toLowerCase();
    return /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase();
  }

  function press(element) {
    const closed = element.closest("details:not([open])");
    if (closed && !element.matches("summary")) closed.open = true;
    if (typing(element) || element.hasAttribute("tabindex")) element.focus();
    else element.click();
  }

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.defaultPrevented || event.altKey) return;
    const here = event.target;
    const command = event.ctrlKey || event.metaKey;
    let target;
    if (event.key === "Enter") {
      const idle = here === document.body || here.matches("main, [type=radio], [type=checkbox]");
      const plain = (here.dataset.enter !== undefined || (idle && document.querySelector("[data-default][data-idle]"))) && !event.shiftKey;
      if (!command && !plain) return;
      const form = here.form ?? document;
      target = (plain && here.dataset.enter && document.getElementById(here.dataset.enter)) || form.querySelector("[data-default]");
    } else if (typing(here)) {
      if (event.key === "Escape") here.blur();
    } else if (!command && nameOf(event)) {
      target = document.querySelector(`[data-key="${nameOf(event)}"]`);
    }
    if (!target) return;
    event.preventDefault();
    // A key that is held down must not accept one item after another.
    if (!event.repeat) press(target);
  });

  // A button that needs a text leads to its field while that is empty.
  for (const button of document.querySelectorAll("button[data-needs]")) {
    button.addEventListener("click", (event) => {
      const field = document.getElementById(button.dataset.needs);
      if (field.value.trim()) return;
      event.preventDefault();
      field.focus();
    });
  }

  for (const element of document.querySelectorAll("[data-key]")) {
    element.setAttribute("aria-keyshortcuts", element.dataset.key);
  }
})();

// A panel that someone folded stays folded on the next item.
for (const panel of document.querySelectorAll("details[data-remember]")) {
  const key = `jawabu-folded:${panel.id}`;
  try {
    panel.open = localStorage.getItem(key) !== "true";
    panel.addEventListener("toggle", () => localStorage.setItem(key, !panel.open));
  } catch {
    // Without storage it stays as the page has it.
  }
}
