// The person's open modal, with the errors that the app finds in its fields.

import { blocks } from "./blocks.js";
import { h, iconButton, redraw } from "./dom.js";

export class Modal {
  constructor(dialog, app) {
    this.dialog = dialog;
    this.app = app;
    dialog.addEventListener("cancel", () => this.#dismiss());
  }

  show() {
    const view = this.app.state.modal;
    redraw(this.dialog, view, () => view && this.#form(view));
    if (!view) return this.dialog.close();
    if (this.dialog.open) return;
    this.dialog.showModal();
    this.dialog.querySelector("[name]")?.focus();
  }

  #form({ id, title, submit, close, blocks: content }) {
    const onclick = () => this.#dismiss();
    return h(
      "form",
      { autocomplete: "off", onsubmit: (event) => this.#submit(event) },
      h("header", {}, h("h2", { id: "modal-title" }, title.text), iconButton("close", "Close", onclick)),
      h("div.blocks", {}, blocks(content, { view: id }, this.app)),
      h(
        "footer",
        {},
        h("p.error", { role: "alert" }),
        h("button.button", { type: "button", onclick }, close?.text ?? "Cancel"),
        submit && h("button.button.primary", { type: "submit" }, submit.text),
      ),
    );
  }

  #dismiss() {
    this.app.act({ do: "dismiss" });
  }

  async #submit(event) {
    event.preventDefault();
    const form = event.target;
    const [button, failure] = [form.querySelector("[type=submit]"), form.querySelector("footer .error")];
    const values = Object.fromEntries(new FormData(form));
    button.disabled = true;
    failure.textContent = "";
    const result = await this.app.act({ do: "submit", values }, (problem) => (failure.textContent = problem));
    button.disabled = false;
    for (const field of form.querySelectorAll("[name]")) {
      const error = result?.errors[field.name] ?? "";
      field.setAttribute("aria-invalid", Boolean(error));
      field.parentElement.querySelector(".error").textContent = error;
    }
    form.querySelector("[aria-invalid=true]")?.focus();
  }
}
