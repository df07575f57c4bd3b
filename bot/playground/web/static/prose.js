// Draws the tree that the server parses Markdown and mrkdwn into.

import { h } from "./dom.js";

const PLAIN_TAGS = new Set("p strong em s code pre blockquote ul li hr thead tbody tr th td".split(" "));
const IN_NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

export function prose(nodes, app) {
  return nodes.map((node) => (typeof node === "string" ? node : element(node, prose(node.children, app), app)));
}

function element({ tag, target }, children, app) {
  if (tag === "a") return h("a", { href: target, title: target, ...IN_NEW_TAB }, children);
  if (tag === "user") return h("span.mention", {}, children);
  if (tag === "channel") return h("button.mention", { type: "button", onclick: () => app.go(target) }, children);
  if (tag === "ol") return h("ol", { start: target }, children);
  if (tag === "table") return h("div.scrolls", {}, h("table", {}, children));
  if (/^h[1-6]$/.test(tag)) return h("h4", {}, children);
  return h(PLAIN_TAGS.has(tag) ? tag : "span", {}, children);
}
