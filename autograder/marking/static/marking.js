// Actions wait in one line, and each reads the page's state only when its turn comes.
// So keys typed ahead of the server reach the answer that they were meant for.
const $ = (id) => document.getElementById(id);
const rounded = (points) => Math.round(points * 100) / 100;
const sum = (items, field) => rounded(items.reduce((total, item) => total + item[field], 0));

let state = null;
let line = [];
let draft = null; // the comment being typed: its text, and the stored comment that it grew from
let saving = null; // the draft that is on its way to the server
let movesAhead = 0; // while there are any, keys are meant for an answer that is not yet shown

function act(action) {
  if (line.push(action) === 1) work();
}

function move(action) {
  const left = draft;
  $("comment").blur();
  if (left) act(() => saveComment(left)); // in case its last save failed
  draft = null;
  movesAhead += 1;
  act(async () => {
    await action();
    movesAhead -= 1;
  });
}

async function work() {
  $("saved").textContent = "Saving…";
  try {
    for (; line.length; line.shift()) await line[0]();
    $("problem").hidden = true;
    $("saved").textContent = "Saved";
  } catch (error) {
    line = []; // the keys that follow were meant for a page that never came
    draft = saving ?? (movesAhead ? null : draft);
    [saving, movesAhead] = [null, 0];
    const lost = error instanceof TypeError;
    $("problem").textContent = lost ? "Not saved. Is `autograder mark` still running?" : error.message;
    $("problem").hidden = false;
    $("saved").textContent = "Not saved";
    if (state) draw();
  }
}

async function send(move, fields, place = { question: state.question.name, answer: state.answer?.id ?? "" }) {
  const options = fields && { method: "POST", body: new URLSearchParams(fields) };
  const response = await fetch(`view?${new URLSearchParams({ ...place, move })}`, options);
  if (!response.ok) throw new Error(await response.text());
  state = await response.json();
  draw();
}

async function saveComment(mine) {
  const sent = mine.text;
  if (!state.answer || sent === mine.stored) return;
  saving = mine;
  await send("stay", { comment: sent, replaces: mine.stored });
  saving = null;
  mine.stored = state.answer.comment;
  // The server puts another marker's words before ours.
  mine.text = mine.stored.slice(0, mine.stored.length - sent.length) + mine.text;
  draw();
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function show(id, text) {
  $(id).textContent = text || "";
  $(id).hidden = !text;
}

function draw() {
  const { progress, question, answer } = state;
  history.replaceState(null, "", `#${new URLSearchParams({ question: question.name, answer: answer?.id ?? "" })}`);
  $("progress").replaceChildren(...progress.map(([name, done, total]) => element("button", {
    textContent: `${name} ${done === total ? "✓" : `${done}/${total}`}`,
    ariaCurrent: name === question.name,
    onclick: () => move(() => openQuestion(name)),
  })));
  $("finished").hidden = progress.some(([, done, total]) => done < total);
  // The server rendered these two from the staff's Markdown. A student's words are only ever text.
  $("prompt").innerHTML = question.prompt;
  $("model").innerHTML = question.model_answer;
  const [, , total] = progress.find(([name]) => name === question.name);
  show("position", answer ? `Answer ${answer.position} of ${total}` : "Nobody answered this question.");
  show("shared", answer?.students > 1 && `${answer.students} students wrote this`);
  show("text", answer && (answer.text || "(blank)"));
  $("stale").hidden = !answer?.stale;
  show("why", `Look again: ${answer?.stale}. Enter keeps the mark.`);
  show("earlier", answer?.earlier_text && `It used to read: ${answer.earlier_text}`);
  $("comment").disabled = !answer;
  const comment = draft?.text ?? answer?.comment ?? "";
  if ($("comment").value !== comment) $("comment").value = comment;
  drawPlots(answer);
  drawRubric(question, answer);
}

function drawPlots(answer) {
  if ($("plots").dataset.answer === answer?.id) return;
  $("plots").dataset.answer = answer?.id;
  const images = (answer?.plots ?? []).map((digest) =>
    element("img", { src: `plots/${digest}.png`, alt: "A plot that the student saved" }));
  const none = element("p", { className: "soft", textContent: answer ? "No plot was saved." : "" });
  $("plots").replaceChildren(...(images.length ? images.reverse() : [none]));
  scrollTo(0, 0);
}

function drawRubric({ items }, answer) {
  const ids = items.map((item) => item.id).join();
  if ($("items").dataset.ids !== ids) $("items").replaceChildren(...items.map(itemRow));
  $("items").dataset.ids = ids;
  const met = items.filter((item) => answer?.ticks.includes(item.id));
  items.forEach((item, index) => {
    const [box, points] = $("items").children[index].querySelectorAll("input");
    box.checked = met.includes(item);
    if (points !== document.activeElement) points.value = item.points;
  });
  const [possible, announced] = [sum(items, "points"), sum(items, "course_points")];
  $("score").textContent = answer?.marked ? `${sum(met, "points")} / ${possible}` : "not marked";
  show("rescaled", possible !== announced && `Now worth ${possible} points; the handout says ${announced}.`);
}

function itemRow(item, index) {
  const row = $("item").content.firstElementChild.cloneNode(true);
  const [box, points] = row.querySelectorAll("input");
  row.querySelector("kbd").textContent = index + 1;
  row.querySelector("span").textContent = item.text;
  box.onchange = () => act(() => toggle(index));
  points.onchange = () => {
    const fields = { item: item.id, points: points.value };
    act(() => send("stay", fields));
  };
  return row;
}

async function toggle(index) {
  const item = state.question.items[index];
  if (!item || !state.answer) return;
  await send("stay", { [state.answer.ticks.includes(item.id) ? "untick" : "tick"]: item.id });
}

async function setAll(field) {
  if (state.answer) await send("stay", state.question.items.map((item) => [field, item.id]));
}

function openQuestion(question) {
  return send("stay", null, { question });
}

function stepQuestion(step) {
  const names = state.progress.map(([name]) => name);
  return openQuestion(names.at((names.indexOf(state.question.name) + step) % names.length));
}

const ACTIONS = {
  a: () => setAll("tick"),
  0: () => setAll("untick"),
  ...Object.fromEntries([...Array(9).keys()].map((index) => [index + 1, () => toggle(index)])),
};
const MOVES = {
  Enter: () => send("unmarked", state.answer?.stale ? { confirm: 1 } : null),
  j: () => send("next"),
  k: () => send("previous"),
  h: () => stepQuestion(-1),
  l: () => stepQuestion(1),
};
const ARROWS = { ArrowRight: "j", ArrowLeft: "k" };
const FIELDS = { c: "#comment", p: "#items .points" };

function press(key) {
  if (key in FIELDS) {
    const field = document.querySelector(FIELDS[key]);
    field?.focus();
    if (key === "p") field?.select();
  } else if (key === "o") {
    act(() => (leaving = true) && $("overrides").click());
  } else if (key in MOVES) {
    move(MOVES[key]);
  } else if (key in ACTIONS) {
    act(ACTIONS[key]);
  } else {
    return false;
  }
  return true;
}

let leaving = false;
addEventListener("beforeunload", (event) => {
  if (!leaving && (line.length || draft?.text !== draft?.stored)) event.preventDefault();
});
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("textarea, .points")) {
    if (key === "Escape" || (key === "Enter" && !event.shiftKey)) {
      event.preventDefault();
      target.blur();
    }
  } else if (!(key === "Enter" && target.matches("a, button:focus-visible"))) {
    if (press(ARROWS[key] ?? (key.length === 1 ? key.toLowerCase() : key))) event.preventDefault();
  }
});
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => press(button.dataset.key);
}
$("comment").onfocus = () => {
  const stored = movesAhead ? "" : state.answer.comment;
  draft ??= { text: stored, stored };
  $("comment").value = draft.text;
};
$("comment").oninput = () => {
  const mine = draft;
  mine.text = $("comment").value;
  act(() => saveComment(mine));
};
move(() => send("stay", null, Object.fromEntries(new URLSearchParams(location.hash.slice(1)))));
