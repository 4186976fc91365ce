// Requests and elements. Users' text only ever becomes text nodes, never markup.

export const token = new URLSearchParams(location.search).get("token");
export const $ = (selector) => document.querySelector(selector);
export const count = (number) => Math.round(number).toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

// A reload keeps its row. A duplicated tab copies the storage while it is empty, and so gets another.
const tab = sessionStorage.getItem("tab") ?? crypto.getRandomValues(new Uint32Array(3)).join("-"); // randomUUID needs HTTPS
sessionStorage.removeItem("tab");
addEventListener("pageshow", () => sessionStorage.removeItem("tab"));
addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A failure's `status` is the server's, or 0 if no whole reply came.
const failure = (message, status) => Object.assign(new Error(message), { status });

function silence() {
  throw failure("The server does not answer. Earlier answers are safe. If it has ended, the job's owner can run the same command again, which prints their new address.", 0);
}

export async function request(action, body = {}, signal = null) {
  const headers = { "X-Suffice-Token": token, "Content-Type": "application/json" };
  const response = await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify({ tab, ...body }), signal }).catch(silence);
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  const fault = response.status > 500 ? "The server does not answer." : "The server failed. Its terminal says why.";
  throw failure(reply.error ?? fault, response.status);
}

export const post = async (action, body, signal) => (await request(action, body, signal)).json().catch(silence);

export const percent = (share) => `${share > 0 && share < 0.01 ? "<1" : Math.round(100 * share)}%`;
export const imageUrl = (path, more = {}) => `${path}?${new URLSearchParams({ token, ...more })}`;
export const DOUBTFUL = 422; // the server's status for an answer that it takes only if the person insists
export const CONFLICT = 409; // for a step that would undo what someone else has done meanwhile

// Runs an action of a dialog, says in it how that went, and returns whether it worked.
export async function attempt(dialog, action) {
  const [problem, state] = [$(`${dialog} .problem`), $(`${dialog} .state`)];
  problem.textContent = state.textContent = "";
  try {
    state.textContent = (await action()) ?? "";
    return true;
  } catch (error) {
    problem.textContent = error.message;
    problem.scrollIntoView({ block: "nearest" });
    return false;
  }
}
