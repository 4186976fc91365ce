// The field for a number.
import { $ } from "./common.js";

const form = $("#number");

export function onNumber(listener, commands) {
  form.onsubmit = (event) => { event.preventDefault(); listener(form.value.value.trim()); };
  // No number begins with a letter, so in the empty field the letters are still commands.
  form.value.onkeydown = (event) => {
    const command = commands.get(event.key.toLowerCase());
    if (!command || (form.value.value && event.key !== "Escape") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    event.preventDefault();
    command.run();
  };
}

// A row that came while a dialog was open could not take the focus.
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => form.offsetParent && !$("dialog[open]") && form.value.focus({ preventScroll: true }));
}

export function drawNumber(row) {
  if (!form.offsetParent) row = null;
  if (form.dataset.row === (row?.id ?? "")) return;
  form.dataset.row = row?.id ?? "";
  form.value.value = "";
  if (!$("dialog[open]")) form.value.focus({ preventScroll: true });
}
