// Builds elements. A string only ever becomes a text node, so no message can turn into HTML.

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  arrow: "M12 19V5M6 11l6-6 6 6",
  at: "M16 12a4 4 0 1 0-8 0 4 4 0 0 0 8 0v1.5a2.5 2.5 0 0 0 5 0V12a9 9 0 1 0-3.5 7.1",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clip: "M20 11.5l-8 8a5 5 0 0 1-7-7l8.5-8.5a3.3 3.3 0 0 1 4.7 4.7L10 17a1.6 1.6 0 0 1-2.3-2.3L15 7.4",
  close: "M6 6l12 12M18 6L6 18",
  dot: "M16 12a4 4 0 1 0-8 0 4 4 0 0 0 8 0",
  eye: "M2 12s3.5-7 10-7 10 7 10 7-3.5 7-10 7S2 12 2 12zM15 12a3 3 0 1 0-6 0 3 3 0 0 0 6 0",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  hash: "M10 4L8 20M16 4l-2 16M4.5 9h16M3.5 15h16",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  menu: "M4 7h16M4 12h16M4 17h16",
  reply: "M4 5h16v11h-9l-4 4v-4H4z",
  spinner: "M20 12a8 8 0 1 1-8-8",
  thumb: "M3 10h4v10H3zM7 11l4-8c2 0 3 1.5 2.5 3.5L13 9h6a2 2 0 0 1 2 2.4l-1.4 7A2 2 0 0 1 17.6 20H7",
};

/** `h("button.primary", { onclick }, "Send")`. Attributes and children that are false or missing are left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon", name);
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

export function iconButton(name, label, onclick) {
  return h("button.quiet", { type: "button", "aria-label": label, title: label, onclick }, icon(name));
}

const drawnFrom = new WeakMap();

/** Refills an element only if `data` has changed, and keeps the keyboard's place in it. */
export function redraw(element, data, draw) {
  const json = JSON.stringify(data);
  if (drawnFrom.get(element) === json) return;
  drawnFrom.set(element, json);
  const focused = element.contains(document.activeElement) && document.activeElement;
  element.replaceChildren(...[draw()].flat(Infinity).filter(Boolean));
  if (!focused) return;
  // Never by position: a second Enter must not land on a button that has taken another's place.
  const same = [...element.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused.dataset.key);
  (same ?? element).focus({ preventScroll: true });
}
