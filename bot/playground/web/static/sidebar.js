// The sidebar: where to go, and who to be.

import { h, icon, redraw } from "./dom.js";
import { avatar } from "./message.js";

export function channelIcon(channel, state) {
  return channel.kind === "im" ? avatar(state.bot, state) : icon(channel.kind === "group" ? "lock" : "hash");
}

export function showSidebar(element, app) {
  const { state } = app;
  const places = state.channels.map(({ id, name, kind, messages }) => {
    return { id, name, kind, current: id === app.channel.id, unread: app.unread.among(state, messages).length };
  });
  const list = (direct) => places.filter(({ kind }) => direct === (kind === "im")).map((each) => place(each, app));
  redraw(element, [state.me, places], () => [
    h("header", {}, h("h1", {}, state.company), h("small", {}, "Deskhand playground")),
    h("h2", {}, "Channels"),
    list(false),
    h("h2", {}, "Direct messages"),
    list(true),
    h("h2.cast", {}, "Act as"),
    state.people.map((each) => person(each, app)),
    h("p.caption", {}, "A local stand-in for Slack. These people are made up."),
  ]);
}

function place(channel, app) {
  const { id, name, kind, current, unread } = channel;
  return h(
    "button.place",
    { "data-key": id, "aria-current": current && "page", class: unread && "unread", onclick: () => app.go(id) },
    channelIcon(channel, app.state),
    h("span.name", {}, kind === "im" ? app.state.bot : name),
    unread && h("span.badge", { "aria-label": `${unread} unread` }, `${unread}`),
  );
}

function person({ name, role }, app) {
  const current = name === app.state.me;
  return h(
    "button.person",
    { "data-key": name, "aria-pressed": `${current}`, onclick: () => app.become(name) },
    avatar(name, app.state),
    h("span.name", {}, name, h("small", {}, role)),
    current && icon("check"),
  );
}
