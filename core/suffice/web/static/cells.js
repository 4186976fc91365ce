// The cells of the row that is shown.

import { $, element, imageUrl } from "./common.js";

const LONG_TEXT = 40; // characters; more would wrap several times in a narrow column

export function drawCells(row) {
  if ($("#cells").dataset.row === (row?.id ?? "")) return;
  $("#cells").dataset.row = row?.id ?? "";
  $("#cells").replaceChildren(...cellsOf(row?.cells ?? []));
  $("#cells").scrollTop = 0;
  // On a phone the page itself scrolls, and the last answer may have left it far down.
  if (row && $("#question").getBoundingClientRect().top < 0) $("#question").scrollIntoView();
}

// Pictures come first, or a wide table would push them out of sight.
export const cellsOf = (cells) => [...cells.filter((cell) => cell.image).map(picture), ...cells.filter((cell) => !cell.image).map(words)];

function picture({ name, text, image }) {
  const img = element("img", { src: imageUrl(image), alt: text });
  const value = element("dd", {}, img);
  const retry = element("button", { className: "quiet", onclick: () => value.closest("div").replaceWith(picture({ name, text, image })) }, "Try again");
  img.onerror = () => value.replaceChildren(element("span", { className: "gap" }, "This image did not load."), retry);
  return element("div", { className: "picture" }, element("dt", {}, `${name}: ${text}`), value);
}

function words({ name, text }) {
  const value = text.trim() ? element("dd", {}, text) : element("dd", { className: "gap" }, "empty");
  return element("div", { className: text.length > LONG_TEXT ? "long" : "" }, element("dt", {}, name), value);
}
