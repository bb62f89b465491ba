// The pages that list items and languages.
"use strict";

// Estimates are asked for step by step, so that leaving the page loses nothing.
document.querySelector("form[data-estimate]")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const [button, status, bar] = ["button", "[role=status]", "progress"].map((name) => form.querySelector(name));
  const request = { method: "POST", body: new URLSearchParams(new FormData(form)), headers: { "X-Studio-Save": "1" } };
  button.disabled = true;
  bar.hidden = false;
  status.textContent = form.dataset.working;
  let response;
  while ((response = await fetch(form.action, request).catch(() => null))?.ok) {
    const { left, next } = await response.json();
    if (!left) return location.assign(next);
    bar.value = bar.max - left;
  }
  const refusal = new DOMParser().parseFromString(await response?.text(), "text/html").getElementById("refusal");
  status.textContent = refusal?.textContent ?? form.dataset.failed;
  button.disabled = false;
  bar.hidden = true;
});

for (const choice of document.querySelectorAll("form.search select, [name=exported]")) {
  choice.addEventListener("change", () => choice.form.requestSubmit());
}
