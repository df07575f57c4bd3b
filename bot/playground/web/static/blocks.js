// Draws Block Kit. `on` says where a pressed button is: `{ channel, ts }` or `{ view }`.

import { h, icon } from "./dom.js";
import { prose } from "./prose.js";

export function blocks(list, on, app) {
  return list.map((block) => {
    const press = (action_id = "unnamed", value) =>
      app.act({ do: "press", ...on, block_id: block.block_id, action_id, value });
    return draw(block, { app, press });
  });
}

function draw(part, context) {
  const inner = (child) => child && draw(child, context);
  switch (part.type) {
    case "plain_text":
    case "mrkdwn":
    case "markdown":
    case "rich_text":
      return h("div.prose", {}, prose(part.prose, context.app));
    case "header":
      return h("h3", {}, part.text.text);
    case "divider":
      return h("hr");
    case "section": {
      const fields = part.fields && h("div.fields", {}, part.fields.map(inner));
      return h("div.section", {}, h("div", {}, inner(part.text), fields), inner(part.accessory));
    }
    case "context":
      return h("div.context", {}, part.elements.map(inner));
    case "actions":
    case "context_actions":
      return h("div.actions", {}, part.elements.map(inner));
    case "button":
      return button(part, context);
    case "feedback_buttons":
      return feedback(part, context);
    case "input":
      return input(part);
    case "image":
      return h("span.chip", {}, icon("file"), part.alt_text);
    default:
      return h("span.chip", {}, `The playground cannot show a ${part.type} here.`);
  }
}

function button({ text, style, action_id, value, url, confirm, accessibility_label }, { press }) {
  const onclick = () => {
    if (confirm && !window.confirm(confirm.text.text)) return;
    if (/^https?:\/\//.test(url)) window.open(url, "_blank", "noopener");
    press(action_id, value);
  };
  const attributes = { type: "button", class: style, "aria-label": accessibility_label, onclick };
  return h("button.button", { ...attributes, "data-key": `${action_id} ${value}` }, text.text);
}

function feedback({ action_id, positive_button, negative_button }, { press }) {
  const thumbs = [positive_button, negative_button].map(({ text, value }, down) => {
    const onclick = async () => {
      if (await press(action_id, value)) thumbs.forEach((thumb, at) => thumb.setAttribute("aria-pressed", at === down));
    };
    const attributes = { type: "button", title: text.text, "aria-label": text.text, "aria-pressed": "false", onclick };
    return h("button.quiet", { ...attributes, class: down && "down" }, icon("thumb"));
  });
  return thumbs;
}

function input({ block_id, label, hint, optional, element }) {
  const [id, notes] = [`field-${block_id}`, `notes-${block_id}`];
  const common = { id, name: block_id, required: !optional, "aria-describedby": notes };
  return h(
    "div.field",
    {},
    h("label", { for: id }, label.text, optional && h("small", {}, " (optional)")),
    element.type === "static_select" ? select(element, common) : textBox(element, common),
    h("div", { id: notes }, h("p.error", { role: "alert" }), hint && h("small", {}, hint.text)),
  );
}

function select({ options, initial_option, placeholder }, common) {
  const option = ({ text, value }) => h("option", { value, selected: value === initial_option?.value }, text.text);
  return h("select", common, new Option(placeholder?.text ?? "", ""), options.map(option));
}

function textBox({ multiline, placeholder, min_length, max_length = 3000, initial_value = "" }, common) {
  const limits = { minlength: min_length, maxlength: max_length, rows: multiline && 5 };
  const box = h(multiline ? "textarea" : "input", { ...common, ...limits, placeholder: placeholder?.text });
  box.value = initial_value;
  return box;
}
