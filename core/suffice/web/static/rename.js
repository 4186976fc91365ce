// Renames a class, merges two, or takes that back.
import { $, attempt, CONFLICT, element, post } from "./common.js";

const form = $("#rename form");

export function openRename(view, onSaved) {
  function draw(next) {
    view = next;
    for (const list of [form.old, $("#class-names")]) list.replaceChildren(...view.classes.map((name) => element("option", { value: name }, name)));
    form.new.value = "";
    $("#undo-rename").hidden = !view.last_rename;
    $("#undo-rename").textContent = `Undo: ${view.last_rename?.text}`;
    form.oninput();
  }
  const change = (action, body, said) => attempt("#rename", async () => {
    draw(await post(action, body).catch(async (error) => {
      if (error.status === CONFLICT) draw(await post("view"));
      throw error;
    }));
    onSaved(view);
    form.old.focus();
    return said();
  });
  form.oninput = () => { $("#rename .primary").textContent = view.classes.includes(form.new.value.trim()) ? "Merge" : "Rename"; };
  form.onsubmit = (event) => { event.preventDefault(); change("rename", { old: form.old.value, new: form.new.value, seen: view.event }, () => `Done: ${view.last_rename.text}.`); };
  $("#undo-rename").onclick = () => {
    const { event, text } = view.last_rename;
    change("undo-rename", { event }, () => `Undone: ${text}.`);
  };
  draw(view);
  attempt("#rename", () => $("#rename").showModal());
}
