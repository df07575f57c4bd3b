// Holds who you are and where you are, and redraws the page when that or the workspace changes.

import { ChannelPane } from "./channel.js";
import { Modal } from "./modal.js";
import { send, watch } from "./server.js";
import { showSidebar } from "./sidebar.js";
import { ThreadPane } from "./thread.js";
import { Unread } from "./unread.js";

const NOTICE_MILLISECONDS = 6000;
const byId = (id) => document.getElementById(id);

class App {
  state;
  thread = null;
  atHome = false;
  unread = new Unread();
  #person;
  #channelId;
  #channelPane = new ChannelPane(byId("channel"), this);
  #threadPane = new ThreadPane(byId("thread"), this);
  #modal = new Modal(byId("modal"), this);
  #unwatch;
  #noticeTimer;

  get channel() {
    return this.#find(this.#channelId) ?? this.state.channels.find(({ kind }) => kind === "im");
  }

  get threadMessages() {
    return this.thread ? this.channel.messages.filter(({ ts, thread }) => (thread ?? ts) === this.thread) : [];
  }

  become(name) {
    this.#person = name;
    sessionStorage.setItem("person", name);
    this.#unwatch?.();
    this.#unwatch = watch(name, (state) => this.#receive(state), (problem) => this.#notify(problem));
    this.showMenu(false);
  }

  /** Answers are in threads, so without a thread of its own this opens the last one with something unread. */
  go(channelId, thread) {
    const channel = this.#find(channelId);
    if (!channel) return this.warn(`${this.state.me} is not in that channel.`);
    if (channel.kind === "im" && !thread) this.act({ do: "visit", tab: "messages" });
    this.#move(channelId, thread ?? this.unread.among(this.state, channel.messages).at(-1)?.thread);
  }

  goHome() {
    this.act({ do: "visit", tab: "home" });
    this.#move(this.channel.id, null, true);
  }

  closeThread() {
    this.#move(this.channel.id, null);
  }

  async say(message) {
    const { me } = this.state;
    const sent = await this.act({ do: "say", ...message });
    if (sent && !message.thread && me === this.state.me) this.go(message.channel, sent.thread);
    return sent;
  }

  /** The server's answer, or nothing if it refused. */
  act(deed, refused = (problem) => this.warn(problem)) {
    return send(this.#person, deed).catch((error) => void refused(error.message));
  }

  warn(text) {
    this.#notify(text);
    this.#noticeTimer = setTimeout(() => this.#notify(""), NOTICE_MILLISECONDS);
  }

  showMenu(open) {
    document.body.classList.toggle("menu-open", open);
    if (open) byId("sidebar").querySelector("[aria-current]").focus();
  }

  escape() {
    if (document.body.classList.contains("menu-open")) this.showMenu(false);
    else if (this.thread && !this.state.modal) this.closeThread();
  }

  #find(channelId) {
    return this.state.channels.find(({ id }) => id === channelId);
  }

  #receive(state) {
    const arrived = state.me !== this.state?.me;
    this.state = state;
    document.documentElement.lang = state.locale;
    // A new person stays in a place that they share with the last one, and otherwise starts in their own DM.
    if (!arrived || (this.#find(this.#channelId) && !this.atHome)) this.#draw();
    else if (this.atHome) this.goHome();
    else this.go(this.channel.id);
  }

  #move(channelId, thread, atHome = false) {
    [this.#channelId, this.thread, this.atHome] = [channelId, thread ?? null, atHome];
    this.showMenu(false);
    this.#draw();
    (thread ? this.#threadPane : this.#channelPane).composer.focus();
  }

  #draw() {
    const timeline = this.atHome ? [] : this.channel.messages.filter(({ thread }) => !thread);
    this.unread.mark(this.state, [...timeline, ...this.threadMessages]);
    showSidebar(byId("sidebar"), this);
    for (const part of [this.#threadPane, this.#channelPane, this.#modal]) part.show();
  }

  #notify(text) {
    clearTimeout(this.#noticeTimer);
    Object.assign(byId("notice"), { textContent: text, hidden: !text });
  }
}

const app = new App();
app.become(sessionStorage.getItem("person") ?? "Alice");
byId("shade").addEventListener("click", () => app.showMenu(false));
addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && app.escape());
addEventListener("hashchange", () => location.reload()); // A new run on the same port has a new secret.
