// Sends a <form data-save> without leaving the page, so that a save that fails says so and loses nothing.
// With data-draft, what is typed is also kept in this browser until the server has it.
"use strict";

(() => {
  const said = document.getElementById("save-messages").dataset;
  const PREFIX = "jawabu-draft:";
  const DRAFT_DAYS = 30;
  const PATIENCE_SECONDS = 30;
  const RETRY_SECONDS = 8;
  const TOKENS = ["once", "version"];

  // Storage may be full or forbidden. Saving still works then, and the page asks before it is left.
  function withStorage(use) {
    try {
      return use(window.localStorage) ?? true;
    } catch {
      return false;
    }
  }

  const kept = (form) =>
    [...form.elements].filter(
      (field) => field.name && field.name !== "csrfmiddlewaretoken" && !field.matches("button, [type=file], [data-fresh]"),
    );
  const ticks = (field) => field.type === "radio" || field.type === "checkbox";
  const keyOf = (field) => (ticks(field) ? `${field.name}=${field.value}` : field.name);
  const valueOf = (field) => (ticks(field) ? field.checked : field.value);

  class Saver {
    constructor(form) {
      this.form = form;
      this.status = form.querySelector(".save-status");
      this.key = "draft" in form.dataset && `${PREFIX}${said.user}:${form.getAttribute("action")}`;
      form.addEventListener("input", () => this.edited());
      form.addEventListener("submit", (event) => {
        event.preventDefault();
        event.stopPropagation();
        const question = event.submitter?.dataset.confirm;
        if (!question || confirm(question)) this.send(event.submitter);
      });
      window.addEventListener("online", () => this.retry?.());
      window.addEventListener("beforeunload", (event) => this.unkept && event.preventDefault());
      if (this.key) this.restore();
    }

    say(kind, ...content) {
      this.status.dataset.kind = kind;
      this.status.replaceChildren(...content);
      if (kind === "failed") this.status.scrollIntoView({ block: "nearest" });
    }

    edited() {
      this.stopRetrying();
      if (!this.key) return;
      const values = Object.fromEntries(kept(this.form).map((field) => [keyOf(field), valueOf(field)]));
      this.unkept = !withStorage((storage) => storage.setItem(this.key, JSON.stringify({ at: Date.now(), values })));
    }

    forget() {
      this.unkept = false;
      if (this.key) withStorage((storage) => storage.removeItem(this.key));
    }

    // The draft's own tokens come back with it: its version shows a conflict, and its `once` shows a repeat.
    restore() {
      const values = withStorage((storage) => JSON.parse(storage.getItem(this.key))).values ?? {};
      const fields = kept(this.form).filter((field) => keyOf(field) in values);
      if (fields.every((field) => TOKENS.includes(field.name) || values[keyOf(field)] === valueOf(field))) {
        return this.forget();
      }
      for (const field of fields) field[ticks(field) ? "checked" : "value"] = values[keyOf(field)];
      const discard = Object.assign(document.createElement("button"), { type: "button", textContent: said.discard });
      discard.className = "quiet small";
      discard.addEventListener("click", () => {
        this.forget();
        location.reload();
      });
      this.say("note", `${said.restored} `, discard);
    }

    setBusy(busy) {
      this.busy = busy;
      this.form.setAttribute("aria-busy", busy);
      for (const field of this.form.querySelectorAll("textarea, input[type=text]")) {
        if (busy) field.dataset.locked = field.readOnly;
        field.readOnly = busy || field.dataset.locked === "true";
      }
    }

    send(button) {
      if (this.busy) return;
      this.stopRetrying();
      const elsewhere = button?.getAttribute("formaction");
      const request = new XMLHttpRequest();
      request.open("POST", elsewhere ?? this.form.getAttribute("action"));
      request.setRequestHeader("X-Studio-Save", "1");
      const uploads = this.form.querySelector("input[type=file]");
      if (uploads) {
        request.upload.onprogress = ({ loaded, total }) =>
          this.say("note", loaded < total ? `${said.saving} ${Math.floor((100 * loaded) / total)}%` : said.reading);
      } else {
        request.timeout = PATIENCE_SECONDS * 1000;
      }
      request.onload = () => this.answered(request, !elsewhere);
      request.onerror = request.ontimeout = () => {
        this.setBusy(false);
        this.say("failed", uploads ? said.failed : said.offline);
        if (uploads) return;
        this.retry = () => this.send(button);
        this.timer = setTimeout(this.retry, RETRY_SECONDS * 1000);
      };
      const data = new FormData(this.form, button);
      request.send(uploads ? data : new URLSearchParams(data));
      this.setBusy(true);
      this.say("note", said.saving);
    }

    // A button with its own formaction, such as Skip, has not stored the text, so the draft stays.
    answered(request, stored) {
      if (request.status === 200 && request.getResponseHeader("Content-Type") === "application/json") {
        if (stored) this.forget();
        const next = new URL(JSON.parse(request.responseText).next, location.href);
        this.say("done", said.saved);
        location.assign(next);
        if (next.hash && next.pathname + next.search === location.pathname + location.search) location.reload();
        return;
      }
      this.setBusy(false);
      const refusal = new DOMParser().parseFromString(request.responseText, "text/html").getElementById("refusal");
      if (refusal) {
        if (refusal.dataset.version) this.form.elements.version.value = refusal.dataset.version;
        this.edited();
        this.say("failed", ...refusal.childNodes);
      } else if ([200, 401, 403, 404].includes(request.status)) {
        this.say("failed", said.loggedOut);
      } else {
        this.say("failed", said.failed);
      }
    }

    stopRetrying() {
      clearTimeout(this.timer);
      if (this.retry) this.say("failed", said.failed);
      this.retry = null;
    }
  }

  withStorage((storage) => {
    for (const key of Object.keys(storage).filter((name) => name.startsWith(PREFIX))) {
      if (Date.now() - JSON.parse(storage.getItem(key)).at > DRAFT_DAYS * 86400e3) storage.removeItem(key);
    }
  });
  for (const form of document.querySelectorAll("form[data-save]")) new Saver(form);

  for (const input of document.querySelectorAll("input[data-max-bytes]")) {
    input.addEventListener("change", () => {
      const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
      const over = bytes > Number(input.dataset.maxBytes) || input.files.length > Number(input.dataset.maxFiles);
      input.setCustomValidity(over ? input.dataset.limit : "");
      input.reportValidity();
    });
  }

  // The Back button would otherwise show a page as it was in the middle of its save.
  window.addEventListener("pageshow", (event) => event.persisted && location.reload());
})();
