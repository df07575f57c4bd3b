// A scrolling list of messages. Only those that changed are redrawn, so a selection or the focus survives.

import { h, redraw } from "./dom.js";
import { drawMessage } from "./message.js";

const NEAR = 40;

export class Feed {
  element = h("div.feed", { role: "log", tabindex: "-1" });
  #rows = new Map();
  #place;

  constructor(app) {
    this.app = app;
  }

  show(place, messages) {
    const feed = this.element;
    if (place !== this.#place) {
      this.#place = place;
      this.#rows.clear();
      feed.replaceChildren();
    }
    const [wasEmpty, wasAtEnd] = [!this.#rows.size, feed.scrollHeight - feed.scrollTop - feed.clientHeight < NEAR];
    for (const ts of this.#rows.keys()) if (!messages.some((message) => message.ts === ts)) this.#remove(ts);
    const added = messages.filter(({ ts }) => !this.#rows.has(ts)).map(({ ts }) => this.#add(ts));
    for (const message of messages) this.#draw(message);
    // A long answer is read from its beginning, so that is as far as a new message scrolls.
    if (added.length) feed.scrollTop = added.at(wasEmpty ? -1 : 0).offsetTop - NEAR;
    else if (wasAtEnd) feed.scrollTop = feed.scrollHeight;
  }

  #add(ts) {
    const row = this.element.appendChild(h("article.message", { tabindex: "-1" }));
    this.#rows.set(ts, row);
    return row;
  }

  #remove(ts) {
    this.#rows.get(ts).remove();
    this.#rows.delete(ts);
  }

  #draw(message) {
    const row = this.#rows.get(message.ts);
    row.classList.toggle("ephemeral", message.ephemeral);
    row.classList.toggle("open", Boolean(message.open));
    row.setAttribute("aria-busy", message.streaming);
    redraw(row, message, () => drawMessage(message, this.app));
  }
}
