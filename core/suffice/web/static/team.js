// Colleagues' links, how each one is doing, and what all are told.
import { askIfMeant, watchEdits } from "./asking.js";
import { $, attempt, CONFLICT, count, DOUBTFUL, element, percent, post } from "./common.js";

const or = (value, format) => (value === null ? "–" : format(value));

export function openTeam(view, onSaved) {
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
  $("#link").hidden = true;
  $("#agreement").textContent = "Working it out…";
  $("#team").showModal();
  attempt("#team", async () => {
    drawInvited(await post("invitations"));
    drawPeople(await post("people"));
    return $("#team .state").textContent;
  });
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

function drawInvited({ names, is_local: isLocal }) {
  const revoke = (name) => attempt("#team", async () => {
    drawInvited(await post("revoke", { name }));
    $("#link").hidden = true;
    $("#invite").person.focus();
    return `The link of ${name} has ended. Their answers stay.`;
  });
  $("#only-local").hidden = !isLocal;
  $("#invited").replaceChildren(...names.map((name) => element("li", {}, name, element("button", { className: "quiet", ariaLabel: `Revoke the link of ${name}`, onclick: () => revoke(name) }, "Revoke"))));
}

function drawPeople({ people, agreement, shared_rows: shared }) {
  const cells = (person) => [
    person.name, count(person.answers), or(person.seconds, (value) => value.toFixed(1)), or(person.spent, (value) => value.toLocaleString("en")),
    person.error_rate === null ? "trusted" : percent(person.error_rate), or(person.agreement, (value) => value.toFixed(2)),
  ];
  $("#team tbody").replaceChildren(...people.map((person) => element("tr", {}, ...cells(person).map((text) => element("td", {}, text)))));
  $("#agreement").textContent = !people.length ? "Nobody has answered yet." : agreement === null ? "Agreement needs rows that several people answered, as in a job with --fallible."
    : `Agreement is Krippendorff's alpha, where 1 is perfect and 0 is chance. It is ${agreement.toFixed(2)} on the ${count(shared)} rows that several people answered.`;
}

const REPLACING = { title: "Replace the link?", no: "Keep the old one", yes: "Make a new link" };

const invite = (name, insist) => attempt("#team", async () => {
  const made = await post("invite", { name, insist }).catch((error) => {
    if (error.status !== DOUBTFUL) throw error;
    askIfMeant(error.message, () => invite(name, true), REPLACING);
  });
  if (!made) return;
  drawInvited(made);
  $("#invite").reset();
  $("#link span").textContent = `Send this link to ${name}. It is shown only now.`;
  $("#link input").value = made.link;
  $("#link").hidden = false;
  $("#link input").focus();
  $("#link input").select();
});

$("#invite").onsubmit = (event) => {
  event.preventDefault();
  invite(event.target.person.value.trim(), false);
};
