// Fills in what jawabu knows of a language, in the fields that have not been typed in.
"use strict";

(() => {
  const code = document.querySelector("input[list=known-languages]");
  if (!code) return;
  const typedIn = new Set();
  code.form.addEventListener("input", (event) => typedIn.add(event.target.name));
  code.addEventListener("input", () => {
    const typed = code.value.trim().toLowerCase();
    const known = [...code.list.options].find((one) => [one.value, one.dataset.name.toLowerCase()].includes(typed));
    const values = known?.dataset ?? { name: "", script: "Latn", letters: "", decimal: "" };
    for (const [name, value] of Object.entries(values)) {
      if (!typedIn.has(name)) code.form.elements[name].value = value;
    }
  });
})();
