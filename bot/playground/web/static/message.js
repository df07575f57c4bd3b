// Draws one message: who and when, its steps, its blocks, its files and the way into its thread.

import { blocks } from "./blocks.js";
import { h, icon, iconButton } from "./dom.js";

const STEP_ICONS = { pending: "dot", in_progress: "spinner", complete: "check", error: "close" };

export function avatar(name, state) {
  if (name === state.bot) return h("img.avatar", { src: "static/logo.svg", alt: "" });
  const hue = state.people.findIndex((person) => person.name === name);
  return h(`span.avatar.hue-${hue}`, { "aria-hidden": "true" }, name[0]);
}

/** `message.replies` is there only in a channel's timeline. */
export function drawMessage(message, app) {
  const { channel, ts, author } = message;
  const isCard = message.blocks[0]?.type === "header";
  return [
    avatar(author, app.state),
    h(
      "div.said",
      {},
      byline(message, app.state),
      message.plan && h("strong", {}, message.plan),
      message.steps.length && h("ul.steps", {}, message.steps.map(step)),
      h("div.blocks", { class: isCard && "card" }, blocks(message.blocks, { channel, ts }, app)),
      message.files.length && h("div.actions", {}, message.files.map((file) => fileChip(file))),
      message.replies && !message.ephemeral && threadLink(message, app),
    ),
  ];
}

export function fileChip({ name, size }, ...more) {
  return h("span.chip", {}, icon("file"), name, h("small", {}, `${Math.ceil(size / 1024)} KB`), more);
}

function byline({ author, ts, ephemeral }, state) {
  const time = new Date(ts * 1000).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  return h(
    "header",
    {},
    h("strong", {}, author),
    author === state.bot && h("span.tag", {}, "App"),
    h("time", {}, time),
    ephemeral && h("span.only-you", {}, icon("eye"), "Only visible to you"),
  );
}

function step({ title, status, details, output }) {
  const notes = [details, output].filter(Boolean).map((note) => h("small", {}, note));
  return h("li", { class: status }, icon(STEP_ICONS[status]), h("span", {}, title), notes);
}

function threadLink({ channel, ts, replies: { count, authors, unread, working } }, app) {
  const onclick = () => app.go(channel, ts);
  if (!count && !working) return h("div.on-hover", {}, iconButton("reply", "Reply in thread", onclick));
  return h(
    "button.replies",
    { type: "button", "data-key": "replies", onclick },
    authors.map((name) => avatar(name, app.state)),
    count && `${count} ${count === 1 ? "reply" : "replies"}`,
    working && h("small", {}, "working…"),
    unread && h("span.badge", {}, "new"),
  );
}
