// The owner's name, colleagues' links, double-checking, and how each person is doing.
import { afterEdits, askIfMeant } from "./asking.js";
import { $, attempt, count, counted, DOUBTFUL, element, percent, post } from "./common.js";
import { editInstructions } from "./instructions.js";
import { openReview } from "./review.js";

const REPLACING = { title: "Replace the link?", no: "Keep the old one", yes: "Make a new link" };
const REST_FACTOR = 4; // the table needs the model, which colleagues wait for, so it rests so many times as long as it took
const checking = $("#checking");
const nameField = $("#owner input");
const or = (value, format) => (value === null ? "–" : format(value));

let view, onSaved, team;
let changes = Promise.resolve(); // one after another, since a click can end the typing of a name
let tabled = { event: null, restsUntil: 0 };

export function openTeam(current, listener) {
  [onSaved, tabled] = [listener, { event: null, restsUntil: 0 }];
  editInstructions(current, onSaved);
  nameField.value = current.person;
  $("#link").hidden = true;
  $("#agreement").textContent = "Working it out…";
  $("#team").showModal();
  (current.person ? $("#invite").person : nameField).focus();
  changes = attempt("#team", async () => drawTeam(await post("team")));
  followTeam(current);
}

export async function followTeam(current) {
  view = current;
  if (!$("#team").open) return;
  $("#team-disputes").hidden = !view.has_votes;
  $("#team-disputes span").textContent = view.words.disputes;
  $("#team-disputes button").hidden = !view.n_disputed;
  if (tabled.event === view.event || performance.now() < tabled.restsUntil) return;
  const started = performance.now();
  const fetching = (tabled = { event: view.event, restsUntil: Infinity });
  await post("people").then(drawPeople, () => { fetching.event = null; });
  fetching.restsUntil = performance.now() + REST_FACTOR * (performance.now() - started);
}

function drawTeam(next) {
  team = next;
  const revoke = (name) => attempt("#team", async () => {
    drawTeam(await post("revoke", { name }));
    tabled.event = null;
    $("#link").hidden = true;
    $("#invite").person.focus();
    return `The link of ${name} has ended. Their answers stay.`;
  });
  $("#only-local").hidden = !team.is_local;
  $("#invited").replaceChildren(...team.names.map((name) => element("li", {}, name, element("button", { className: "quiet", ariaLabel: `Revoke the link of ${name}`, onclick: () => revoke(name) }, "Revoke"))));
  checking.fallible.checked = team.fallible;
  $("#with-votes").hidden = !team.fallible;
  if (document.activeElement !== checking.share) checking.share.value = +(100 * team.second_opinions).toPrecision(6);
  drawTrust();
}

function drawTrust() {
  const focused = document.activeElement.dataset.person;
  $("#final").replaceChildren(...team.trust.map(([person, checked]) => {
    const box = element("input", { type: "checkbox", checked });
    box.dataset.person = person;
    box.onchange = () => arrange({ person, is_final: box.checked }, box.checked ? `The answers of ${person} are final.` : `The answers of ${person} are votes.`);
    return element("label", { className: "choice" }, box, ` ${person}${person === team.owner ? " (you)" : ""}`);
  }));
  [...$("#final").querySelectorAll("input")].find((box) => box.dataset.person === focused)?.focus();
}

function arrange(change, said) {
  changes = changes.then(() => attempt("#team", async () => {
    try {
      drawTeam(await post("arrange", { ...change, seen: team?.event }));
    } catch (error) {
      drawTeam(await post("team"));
      if (!team.owner) nameField.focus();
      throw error;
    }
    onSaved(await post("view"));
    return said;
  }));
}

function drawPeople({ people, agreement, shared_rows: shared }) {
  const titles = [...$("#team thead tr").children].map((cell) => cell.textContent);
  const cells = (person) => [
    person.name, count(person.answers), or(person.seconds, (value) => value.toFixed(1)), or(person.spent, (value) => value.toLocaleString("en")),
    person.is_trusted ? "taken as right" : or(person.error_rate, percent), or(person.agreement, twoPlaces),
  ];
  const cell = (text, place) => {
    const made = element("td", {}, text);
    made.dataset.title = titles[place];
    return made;
  };
  $("#team tbody").replaceChildren(...people.map((person) => element("tr", {}, ...cells(person).map(cell))));
  $("#agreement").textContent = !people.some((person) => person.answers) ? "Nobody has answered yet."
    : agreement === null ? "Agreement needs rows that several people answered, which double-checking brings."
    : `On the ${counted(shared, "row")} that several people answered, the agreement (Krippendorff's alpha) is ${twoPlaces(agreement)}, where 1 is perfect and 0 is chance.`;
}

const twoPlaces = (value) => value.toFixed(2).replace("-0.00", "0.00");

function invite(name, insist) {
  changes = changes.then(() => attempt("#team", async () => {
    const made = await post("invite", { name, insist }).catch((error) => {
      if (error.status !== DOUBTFUL) throw error;
      askIfMeant(error.message, () => invite(name, true), REPLACING);
    });
    if (!made) return;
    drawTeam(made);
    tabled.event = null;
    $("#invite").reset();
    $("#link span").textContent = `Send this link to ${name}. It is shown only now.`;
    $("#link input").value = made.link;
    $("#link").hidden = false;
    $("#link input").focus();
    $("#link input").select();
  }));
}

$("#invite").onsubmit = (event) => {
  event.preventDefault();
  invite(event.target.person.value.trim(), false);
};
$("#owner").onsubmit = (event) => {
  event.preventDefault();
  $("#invite").person.focus();
};
nameField.onchange = () => arrange({ owner: nameField.value }, `Your answers are signed ${nameField.value.trim()}.`);
checking.onsubmit = (event) => event.preventDefault();
checking.fallible.onchange = ({ target: { checked } }) => {
  arrange({ fallible: checked }, checked ? "Double-checking is on, also for the answers so far." : "Double-checking is off. The latest answer on each row is final.");
};
checking.share.onchange = ({ target }) => {
  const share = Number(target.value.replace("%", "").replace(",", "."));
  arrange({ second_opinions: share / 100 }, share ? `At least ${share}% of the rows with a vote get a second opinion.` : "Rows get a second opinion only where it pays.");
};
$("#team-disputes button").onclick = () => afterEdits($("#team"), () => {
  $("#team").close();
  openReview(view, onSaved, "disputed");
});
