// The questions before a step that may be a slip, and before edits are dropped.
import { $ } from "./common.js";

const ABOUT_A_VALUE = { title: "Is this value right?", no: "Correct it", yes: "Save it as it is" };
const editors = new Map(); // by dialog: whether it has unsaved edits, and how to save them

export function askIfMeant(doubt, goOn, words = ABOUT_A_VALUE) {
  $("#doubtful-title").textContent = words.title;
  $("#doubtful p").textContent = doubt;
  $("#doubtful .close span").textContent = words.no;
  $("#insist").textContent = words.yes;
  $("#insist").onclick = () => { $("#doubtful").close(); goOn(); };
  $("#doubtful").showModal();
}

// `save` returns whether all was saved. If not, the dialog stays open and says why.
export function watchEdits(dialog, isEdited, save) {
  editors.set(dialog, { isEdited, save });
}

export function afterEdits(dialog, goOn) {
  const editor = editors.get(dialog);
  if (!editor?.isEdited()) return goOn();
  $("#keep").onclick = async () => { $("#unsaved").close(); if (await editor.save()) goOn(); };
  $("#discard").onclick = () => { $("#unsaved").close(); goOn(); };
  $("#unsaved").showModal();
}

for (const dialog of document.querySelectorAll("dialog")) {
  const close = () => dialog.close();
  for (const button of dialog.querySelectorAll(".close")) {
    button.onclick = button.matches(".discards") ? close : () => afterEdits(dialog, close);
  }
}

// A browser lets a page refuse only the first of several requests to close a dialog, so the key itself is taken.
addEventListener("keydown", (event) => {
  const open = [...document.querySelectorAll("dialog[open]")];
  if (event.key !== "Escape" || open.length !== 1 || !editors.get(open[0])?.isEdited()) return;
  event.preventDefault();
  afterEdits(open[0], () => open[0].close());
});
addEventListener("beforeunload", (event) => {
  if ([...editors].some(([dialog, editor]) => dialog.open && editor.isEdited())) event.preventDefault();
});
