// Colleagues' links, how each one is doing, and what all are told.
import { $, attempt, count, element, percent, post } from "./common.js";

const or = (value, format) => (value === null ? "–" : format(value));

export function openTeam(view, onSaved) {
  const form = $("#instruct");
  const fields = view.classes.map((name) => [name, element("input", { value: lineOf(view, name) ?? "", maxLength: 2000 })]);
  form.text.value = view.instructions.text;
  $("#instruct .lines").replaceChildren(...fields.map(([name, field]) => element("label", {}, name, field)));
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt("#team", async () => {
      onSaved(await post("instruct", { text: form.text.value, lines: Object.fromEntries(fields.map(([name, field]) => [name, field.value])) }));
      return "The instructions are saved, and everyone sees them.";
    });
  };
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

$("#invite").onsubmit = (event) => {
  event.preventDefault();
  const name = event.target.person.value.trim();
  attempt("#team", async () => {
    const made = await post("invite", { name });
    drawInvited(made);
    event.target.reset();
    $("#link span").textContent = `Send this link to ${name}. It is shown only now.`;
    $("#link input").value = made.link;
    $("#link").hidden = false;
    $("#link input").focus();
    $("#link input").select();
  });
};
