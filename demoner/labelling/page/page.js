import { drawCurve } from "./curve.js";
import { Sentence, element } from "./sentence.js";

const TYPE_KEYS = [..."1234567890qeryiopadfghjklzxcvm"];
const byId = (id) => document.getElementById(id);
let view = null; // The sentence that is shown, as the server sent it.
let state = { types: [] };
let isWaiting = false;
let isDisconnected = false;
const shownBefore = []; // The sentences shown before this one.
const hueOf = (name) => 210 + 137.5 * state.types.findIndex((type) => type.name === name);
const sentence = new Sentence(byId("sentence"), hueOf);

// Returns null after showing why the server refused.
async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  try {
    const reply = await fetch(path, request);
    const content = await reply.json();
    if (isDisconnected) byId("message").textContent = "";
    isDisconnected = false;
    if (reply.ok) return content;
    byId("message").textContent = `Not done: ${content.detail}.`;
    if (reply.status === 409) {
      view.revision = (await call(`sentence?id=${view.id}`)).revision;
      byId("message").append(" Press Enter again to replace that answer with this one, or S to keep it.");
    }
  } catch {
    isDisconnected = true;
    byId("message").textContent = "The server has stopped. Earlier answers are saved; run the same command to go on.";
  }
  return null;
}

// Keys do nothing until the next sentence shows, so no answer is given to an unseen one.
async function go(path, body, isBack = false) {
  if (isWaiting) return;
  isWaiting = true;
  const next = await call(path, body);
  isWaiting = false;
  if (!next) return;
  if (isBack) shownBefore.pop();
  else if (view?.id) shownBefore.push(view.id);
  view = next;
  showState(view.state);
  sentence.show(view);
  byId("about").textContent = notesOnSentence().join(" · ");
  byId("message").textContent = "";
  byId("finished").hidden = Boolean(view.id);
}

function notesOnSentence() {
  const notes = [];
  if (view.source) notes.push(view.source);
  if (view.revision) notes.push("You labelled this before.");
  if (view.spans.some((span) => span.suggested)) notes.push("Dashed entities are suggestions. Enter keeps them.");
  return notes;
}

function statusText() {
  if (state.problem) return state.problem;
  if (state.saving) return `Training the tagger to save, on ${state.training_on} sentences. This takes a few minutes…`;
  const parts = [];
  if (state.saved_in) parts.push(`Saved the tagger in ${state.saved_in}.`);
  if (state.training_on) parts.push(`Learning from ${state.training_on} sentences…`);
  return parts.join(" ");
}

function showTypes() {
  byId("types").replaceChildren(
    ...state.types.map(({ name }, index) => {
      const button = element("button", ` ${name}`, hueOf(name));
      if (TYPE_KEYS[index]) button.prepend(element("kbd", TYPE_KEYS[index].toUpperCase()));
      button.onclick = () => sentence.mark(name);
      return button;
    }),
  );
}

function showState(next) {
  if (!next || JSON.stringify(next) === JSON.stringify(state)) return;
  state = next;
  showTypes();
  const isEarly = state.labelled < state.first_training;
  byId("counts").replaceChildren(
    ...state.types.map((type) => {
      const row = element("tr", "", hueOf(type.name));
      row.append(element("td", type.name), element("td", type.count));
      row.classList.toggle("rare", type.rare && !isEarly);
      return row;
    }),
  );
  const rare = state.types.filter((type) => type.rare).map((type) => type.name);
  byId("rare").textContent = rare.length && !isEarly ? `Too few examples yet of ${rare.join(", ")}.` : "";
  byId("count").textContent = `${state.labelled} saved in ${state.file}`;
  byId("unskip").hidden = !state.skipped;
  byId("save").disabled = state.saving;
  byId("advice").textContent = state.curve.length
    ? "It asks about what it finds hard, so expect more on other text. Stop when the line levels off."
    : `A tagger starts to learn after ${state.first_training} sentences.`;
  byId("status").textContent = statusText();
  drawCurve(byId("curve"), state.curve);
}

const answer = (spans) => view?.id && go("answer", { id: view.id, revision: view.revision, spans });
const actions = {
  accept: () => answer(sentence.answer),
  nothing: () => answer([]),
  skip: () => view?.id && go("skip", { id: view.id }),
  unskip: () => go("unskip", {}),
  remove: () => sentence.mark(null),
  undo: () => sentence.undo(),
  save: async () => showState(await call("tagger", {})),
  back() {
    const id = shownBefore.at(-1) ?? view?.previous;
    if (id) go(`sentence?id=${id}`, null, true);
  },
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
// A clicked button would otherwise keep the focus, and take the next Enter.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());

const typeInput = byId("new-type").elements.type;
byId("new-type").onsubmit = async (event) => {
  event.preventDefault();
  const name = typeInput.value;
  typeInput.value = "";
  typeInput.blur();
  showState(await call("types", { name }));
};

const { accept, back, nothing, remove, save, skip, undo } = actions;
const KEYS = { enter: accept, b: back, n: nothing, s: skip, u: undo, w: save, backspace: remove, delete: remove, t: () => typeInput.focus() };

function actionFor(key, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" ? undo : null;
  if (key === "arrowleft" || key === "arrowright") return () => sentence.move(key === "arrowright", event.shiftKey);
  if (KEYS[key]) return KEYS[key];
  const type = state.types[TYPE_KEYS.indexOf(key)];
  return type ? () => sentence.mark(type.name) : null;
}

addEventListener("keydown", (event) => {
  // A digit's key works also where the layout needs Shift for it.
  const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase();
  if (event.target === typeInput) {
    if (key === "escape") typeInput.blur();
    return;
  }
  if (event.target.closest("button") && key === "enter") return;
  const action = actionFor(key, event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not answer sentence after sentence.
  const isHeldDown = event.repeat && !key.startsWith("arrow");
  if (!isWaiting && !isHeldDown) action();
});

await go("sentence");
setInterval(async () => showState(await call("state")), 1500);
