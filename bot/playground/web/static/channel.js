// The middle of the page: a channel, or the DM with its Messages and Home tabs.

import { blocks } from "./blocks.js";
import { Composer } from "./composer.js";
import { h, iconButton, redraw } from "./dom.js";
import { Feed } from "./feed.js";
import { channelIcon } from "./sidebar.js";

export class ChannelPane {
  #header = h("header.bar");
  #page = h("div.page", { tabindex: "-1" });

  constructor(element, app) {
    this.app = app;
    this.feed = new Feed(app);
    this.composer = new Composer(app);
    element.append(this.#header, this.#page, this.feed.element, this.composer.element);
  }

  show() {
    const { state, channel, atHome } = this.app;
    const roots = channel.messages.filter((message) => !message.thread);
    this.#page.hidden = !atHome && roots.length > 0;
    this.feed.element.hidden = !this.#page.hidden;
    this.composer.element.hidden = atHome;
    redraw(this.#header, [channel.id, atHome], () => this.#title());
    const shown = atHome ? [state.me, state.home] : [channel.id, channel.prompts];
    redraw(this.#page, shown, () => (atHome ? this.#home() : this.#welcome()));
    this.feed.show(`${state.me} ${channel.id}`, roots.map((root) => this.#withReplies(root)));
    const label = channel.kind === "im" ? `Message ${state.bot}` : `Message #${channel.name}, or ask @${state.bot}`;
    this.composer.show(channel.id, null, label);
  }

  #withReplies(root) {
    const { state, channel, thread, unread } = this.app;
    const all = channel.messages.filter((message) => message.thread === root.ts && !message.ephemeral);
    const replies = {
      count: all.length,
      authors: [...new Set(all.map((reply) => reply.author))],
      unread: unread.among(state, all).length,
      working: channel.working.includes(root.ts),
    };
    return { ...root, replies, open: root.ts === thread };
  }

  #title() {
    const { app } = this;
    const { state, channel, atHome } = app;
    const tab = (label, current, onclick) =>
      h("button.tab", { "data-key": label, "aria-current": current && "page", onclick }, label);
    const tabs = [tab("Messages", !atHome, () => app.go(channel.id)), tab("Home", atHome, () => app.goHome())];
    return [
      iconButton("menu", "Channels and people", () => app.showMenu(true)),
      channelIcon(channel, state),
      h("h2", {}, channel.kind === "im" ? state.bot : channel.name),
      channel.kind === "im" ? h("div.tabs", {}, tabs) : h("small", {}, channel.members.join(", ")),
    ];
  }

  #home() {
    const { home, bot } = this.app.state;
    if (home) return h("div.blocks.home", {}, blocks(home.blocks, { view: home.id }, this.app));
    return this.#empty("Nothing here yet", `${bot} has not filled your Home tab.`);
  }

  #welcome() {
    const { state, channel } = this.app;
    if (channel.kind === "group") return this.#empty(channel.name, `Private to ${channel.members.join(" and ")}.`);
    if (channel.kind !== "im") {
      return this.#empty(`#${channel.name}`, `Everyone reads this channel. Mention @${state.bot} to get an answer.`);
    }
    const prompt = (text) => h("button.prompt", { onclick: () => this.app.say({ channel: channel.id, text }) }, text);
    const prompts = h("div.prompts", {}, channel.prompts.map(prompt));
    return this.#empty(`Hello, ${state.me}`, "Ask an IT question, or ask about your tickets.", prompts);
  }

  #empty(title, text, ...more) {
    const mark = channelIcon(this.app.channel, this.app.state);
    return h("div.empty", {}, mark, h("h3", {}, title), h("p", {}, text), more);
  }
}
