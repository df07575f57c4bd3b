// The open thread, with the agent's status and its Stop button.

import { Composer } from "./composer.js";
import { h, icon, iconButton, redraw } from "./dom.js";
import { Feed } from "./feed.js";
import { avatar } from "./message.js";

export class ThreadPane {
  #header = h("header.bar");
  #status = h("div.status", { role: "status", tabindex: "-1" });

  constructor(element, app) {
    this.element = element;
    this.app = app;
    this.feed = new Feed(app);
    this.composer = new Composer(app);
    element.append(this.#header, this.feed.element, this.#status, this.composer.element);
  }

  show() {
    const { state, channel, thread, threadMessages: messages } = this.app;
    this.element.hidden = !thread;
    this.feed.show(`${state.me} ${thread}`, messages);
    if (!thread) return;
    const working = channel.working.includes(thread);
    const unheard = channel.kind !== "im" && messages.length > 0 && !messages.some((each) => involves(state.bot, each));
    redraw(this.#header, [state.me, channel.id], () => this.#title());
    redraw(this.#status, [working, unheard], () => {
      if (working) return this.#working();
      return unheard && `In a channel, ${state.bot} answers when you mention @${state.bot}.`;
    });
    this.composer.show(channel.id, thread, `Reply as ${state.me}`);
  }

  #title() {
    const { app } = this;
    const { state, channel } = app;
    return [
      iconButton("menu", "Channels and people", () => app.showMenu(true)),
      h("h2", {}, "Thread"),
      h("small", {}, channel.kind === "im" ? state.bot : `#${channel.name}`),
      h("span.viewer", {}, avatar(state.me, state), `Seen as ${state.me}`),
      iconButton("close", "Close thread", () => app.closeThread()),
    ];
  }

  #working() {
    const { app } = this;
    const onclick = () => app.act({ do: "stop", channel: app.channel.id, thread: app.thread });
    return [icon("spinner"), `${app.state.bot} is working…`, h("button.button", { onclick }, "Stop")];
  }
}

function involves(name, message) {
  return message.author === name || JSON.stringify(message.blocks).includes(`"@${name}"`);
}
