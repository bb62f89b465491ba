// Turns a selection in the paragraph into the answer, and shows the server's hints for what is typed.
// The server counts code points, and a browser UTF-16 units.
"use strict";

// A long paragraph scrolls by itself, and its answer may be out of sight.
function reveal(answer) {
  const paragraph = document.getElementById("paragraph");
  const [inner, outer] = [answer.getBoundingClientRect(), paragraph.getBoundingClientRect()];
  if (inner.top < outer.top || inner.top > outer.bottom - 40) paragraph.scrollTop += inner.top - outer.top - 60;
}
document.querySelectorAll("#paragraph mark").forEach(reveal);

(() => {
  const wording = document.querySelector(".wording");
  if (!wording) return;
  const form = wording.closest("form");
  const { text, answer, start, unanswerable } = form.elements;
  const paragraph = document.getElementById("paragraph");
  const hints = wording.querySelector(".hints");
  const PAUSE_MILLISECONDS = 400;
  paragraph.normalize();
  const node = paragraph.firstChild;
  const characters = [...node.data];
  const units = (points) => characters.slice(0, points).join("").length;

  // A highlight leaves the text in one piece, so Arabic letters stay joined and a finger's selection stays put.
  function mark(span) {
    if (!window.Highlight) return;
    if (!span) return CSS.highlights.delete("answer");
    const range = new Range();
    range.setStart(node, units(span[0]));
    range.setEnd(node, units(span[1]));
    CSS.highlights.set("answer", new Highlight(range));
    if (getSelection().anchorNode !== node) reveal(range);
  }

  // A drag may begin or end outside the paragraph.
  function selected() {
    const selection = getSelection();
    if (selection.isCollapsed || document.activeElement.matches("textarea")) return null;
    const range = selection.getRangeAt(0);
    const clamp = (container, offset) => {
      if (container === node) return offset;
      const whole = new Range();
      whole.selectNodeContents(node);
      return whole.comparePoint(container, offset) < 0 ? 0 : node.length;
    };
    const [from, to] = [clamp(range.startContainer, range.startOffset), clamp(range.endContainer, range.endOffset)];
    const chosen = node.data.slice(from, to);
    if (!chosen.trim() || !(range.startContainer === node || range.endContainer === node)) return null;
    const first = [...node.data.slice(0, to - chosen.trimStart().length)].length;
    return [first, first + [...chosen.trim()].length];
  }

  function takeSelection() {
    const span = !answer.readOnly && selected();
    if (!span) return false;
    answer.value = characters.slice(...span).join("");
    start.value = span[0];
    unanswerable.checked = false;
    mark(span);
    answer.dispatchEvent(new Event("input", { bubbles: true }));
    return true;
  }

  let timer, latest;
  async function advise() {
    const request = (latest = fetch(wording.dataset.hints, { method: "POST", body: new URLSearchParams(new FormData(form)) }));
    try {
      const advice = await (await request).json();
      if (request !== latest || !advice.hints) return;
      mark(advice.span);
      if (advice.hints.join("") === hints.textContent) return;
      hints.replaceChildren(
        ...advice.hints.map((hint) => Object.assign(document.createElement("p"), { className: "notice warning", textContent: hint })),
      );
    } catch {
      // Hints can wait. A save says so when the connection is down.
    }
  }

  wording.addEventListener("input", (event) => {
    if (event.target === answer && answer.value) unanswerable.checked = false;
    if (unanswerable.checked) mark(null);
    latest = null;
    clearTimeout(timer);
    timer = setTimeout(advise, PAUSE_MILLISECONDS);
  });
  document.addEventListener("selectionchange", takeSelection);
  // A writer's hand goes back to the keyboard. A finger's selection keeps its handles.
  document.addEventListener("pointerup", (event) => {
    if (event.pointerType === "mouse" && takeSelection() && "writing" in wording.dataset) {
      setTimeout(() => (text.value.trim() ? answer : text).focus({ preventScroll: true }));
    }
  });
  // Enter in the question goes to the answer, unless that is there already.
  text.addEventListener("keydown", () => {
    text.dataset.enter = answer.value.trim() || unanswerable.checked ? "" : "answer";
  });

  // On a phone the keyboard would hide the paragraph before it is read.
  if ("writing" in wording.dataset && matchMedia("(hover: hover)").matches) {
    text.focus({ preventScroll: true });
    text.selectionStart = text.value.length;
  }
  const stored = answer.value === answer.defaultValue && text.value === text.defaultValue;
  if (stored && start.value && !unanswerable.checked) mark([+start.value, +start.value + [...answer.value].length]);
  if (!stored || answer.value.includes("\n")) advise();
})();
