"use strict";

for (const form of document.querySelectorAll("form[data-method]")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const shown = document.createElement("pre");
    shown.textContent = "…";
    form.querySelector("output").replaceChildren(shown);
    try {
      const reply = await fetch(form.action, {
        method: form.dataset.method,
        headers: { "Content-Type": "application/json", "X-CSRFToken": form.elements.csrfmiddlewaretoken.value },
        body: form.elements.body?.value,
      });
      shown.textContent = `${reply.status}\n${JSON.stringify(await reply.json(), null, 2)}`;
    } catch (error) {
      shown.textContent = `No reply: ${error.message}`;
    }
  });
}
