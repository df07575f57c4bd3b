// The box that messages are written in. Each person's draft in each place is kept.

import { h, icon, iconButton } from "./dom.js";
import { fileChip } from "./message.js";

const LARGEST_UPLOAD_MB = 10;

export class Composer {
  #drafts = new Map();
  #draft;
  #box = h("textarea", { rows: 1, oninput: () => this.#typed(), onkeydown: (event) => this.#key(event) });
  #picker = h("input", { type: "file", multiple: true, hidden: true, onchange: () => this.#attach() });
  #attached = h("div.actions");
  #send = h("button.send", { "aria-label": "Send", title: "Send" }, icon("arrow"));
  element = h(
    "form.composer",
    { onsubmit: (event) => this.#submit(event) },
    this.#attached,
    this.#box,
    h(
      "div.tools",
      {},
      this.#picker,
      iconButton("clip", "Attach a file", () => this.#picker.click()),
      iconButton("at", "Mention Deskhand", () => this.#mention()),
      this.#send,
    ),
  );

  constructor(app) {
    this.app = app;
  }

  show(channel, thread, label) {
    const key = [this.app.state.me, channel, thread].join();
    if (!this.#drafts.has(key)) this.#drafts.set(key, { channel, thread, text: "", files: [] });
    if (this.#draft === this.#drafts.get(key)) return;
    this.#draft = this.#drafts.get(key);
    this.#box.placeholder = this.#box.ariaLabel = label;
    this.#draw();
  }

  focus() {
    this.#box.focus();
  }

  #draw() {
    const draft = this.#draft;
    const remove = (file) => this.#change(draft, { files: draft.files.filter((each) => each !== file) });
    const chip = (file) => fileChip(file, iconButton("close", `Remove ${file.name}`, () => remove(file)));
    this.#attached.replaceChildren(...draft.files.map(chip));
    this.#box.value = draft.text;
    this.#typed();
  }

  #change(draft, changes) {
    Object.assign(draft, changes);
    this.#draw();
    this.focus();
  }

  #typed() {
    this.#draft.text = this.#box.value;
    this.#send.disabled = !this.#draft.text.trim() && !this.#draft.files.length;
    this.#box.style.height = "auto";
    if (this.#box.value) this.#box.style.height = `${this.#box.scrollHeight}px`;
  }

  #key(event) {
    // While Chinese is being composed, Enter picks a word.
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) this.#submit(event);
  }

  #mention() {
    this.#change(this.#draft, { text: `@${this.app.state.bot} ${this.#draft.text}` });
  }

  #attach() {
    const files = [...this.#draft.files, ...this.#picker.files];
    this.#picker.value = "";
    const megabytes = files.reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
    if (megabytes > LARGEST_UPLOAD_MB) this.app.warn(`The playground takes files of up to ${LARGEST_UPLOAD_MB} MB.`);
    else this.#change(this.#draft, { files });
  }

  async #submit(event) {
    event.preventDefault();
    if (this.#send.disabled) return;
    const draft = this.#draft;
    const { channel, thread, text, files } = draft;
    this.#change(draft, { text: "", files: [] });
    const uploads = await Promise.all(files.map(upload)).catch(() => this.app.warn("That file cannot be read."));
    const sent = uploads && (await this.app.say({ channel, thread, text, files: uploads }));
    if (!sent) this.#change(draft, { text: text + draft.text, files });
  }
}

function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    const mimetype = file.type || "application/octet-stream";
    reader.onload = () => resolve({ name: file.name, mimetype, data: reader.result.split(",")[1] ?? "" });
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}
