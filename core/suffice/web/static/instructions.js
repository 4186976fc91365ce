// What everyone is told: the owner's form, and the card beside the row.
import { watchEdits } from "./asking.js";
import { $, attempt, CONFLICT, element, post } from "./common.js";

export function editInstructions(view, onSaved) {
  const form = $("#instruct");
  const fields = view.classes.map((name) => [name, element("input", { value: lineOf(view, name) ?? "", maxLength: 2000 })]);
  form.text.value = view.instructions.text;
  $("#instruct .lines").replaceChildren(...fields.map(([name, field]) => element("label", {}, name, field)));
  const typed = () => ({ text: form.text.value.trim(), lines: fields.map(([, field]) => field.value.trim()) });
  let opened = typed();
  let seen = view.event;
  const editedLines = () => fields.filter(([, field], place) => field.value.trim() !== opened.lines[place]);
  const isTextEdited = () => typed().text !== opened.text;
  const save = () => attempt("#team", async () => {
    const lines = Object.fromEntries(editedLines().map(([name, field]) => [name, field.value]));
    const sent = typed();
    onSaved(await post("instruct", { text: isTextEdited() ? sent.text : null, lines, seen }).catch(async (error) => {
      if (error.status !== CONFLICT) throw error;
      const now = await post("view");
      seen = now.event;
      const theirs = [now.instructions.text, ...Object.entries(now.instructions.lines).map((pair) => pair.join(": "))];
      throw new Error(`Someone has changed the instructions meanwhile, to: “${theirs.filter(Boolean).join(" ")}” Save again to put your changes in their place.`);
    }));
    opened = sent;
    return "The instructions are saved, and everyone sees them.";
  });
  form.onsubmit = (event) => { event.preventDefault(); save(); };
  watchEdits($("#team"), () => isTextEdited() || editedLines().length > 0, save);
}

const lineOf = ({ instructions: { lines } }, name) => (Object.hasOwn(lines, name) ? lines[name] : null);

export function drawInstructions(view) {
  const named = view.classes.filter((name) => lineOf(view, name));
  const drawn = JSON.stringify([view.instructions, named]);
  if ($("#instructions").dataset.drawn === drawn) return; // redrawing would lose a selection
  $("#instructions").dataset.drawn = drawn;
  $("#instructions").hidden = !view.instructions.text && !named.length;
  $("#instructions p").textContent = view.instructions.text;
  $("#instructions dl").replaceChildren(...named.flatMap((name) => [element("dt", {}, name), element("dd", {}, lineOf(view, name))]));
}
