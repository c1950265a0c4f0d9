// Moving through the parts and their items, saving decisions, and the keys.

import { $, SIGNS, call, clock, html, reveal, spelled, tell, warn } from "./common.js";
import * as shown from "./item.js";
import * as player from "./player.js";
import * as result from "./result.js";

const NAMES = { sample: "the random sample", flagged: "the flagged items" };
const ORDERS = { sample: "Drawn at random", flagged: "Worst first", transcript: "The whole call, in order" };
const LISTED = 60;
const STEP_SECONDS = 3;

let part = "sample";
let queue = null;
let item = null;
let busy = Promise.resolve();
const made = [];

const place = () => queue.items.findIndex(({ key }) => key === item?.key);
const unfinished = () => Object.keys(NAMES).find((name) => queue.counts[name][0] < queue.counts[name][1]);

/** One step at a time, in the order of the keys. */
function step(work) {
  busy = busy.then(() => warn(null)).then(work).catch(warn);
}

async function loadQueue(name = item?.case ?? null) {
  queue = await call("GET", "queue", { part, case: part === "transcript" ? name : null });
  $("source").textContent = queue.source;
  $("who").value ||= sessionStorage.who ?? queue.who;
  document.title = `Review of ${queue.source}`;
  for (const each of Object.keys(ORDERS)) $(`to-${each}`).querySelector("span").textContent = queue.counts[each]?.join(" / ") ?? "";
  for (const each of Object.keys(NAMES)) $(`to-${each}`).disabled = !queue.counts[each][1];
  $("order").textContent = ORDERS[part] + (part === "flagged" && queue.cut ? `, without ${queue.cut} more` : "");
  $("reference").hidden = part !== "transcript";
  $("save").disabled = Boolean(queue.obstacle);
  $("obstacle").textContent = queue.obstacle ?? "Every line is settled.";
}

function listQueue() {
  const first = Math.max(place() - LISTED, 0);
  const mixed = queue.items.some(({ kind }) => kind !== "timestamp");
  const rows = queue.items.slice(first, first + 2 * LISTED).map(({ key, kind, text, answer }) => {
    const current = key === item.key ? "true" : null;
    return html("li", {}, html(
      "button",
      { type: "button", "aria-current": current, tabindex: current ? 0 : -1, click: () => step(() => open(key)) },
      html("b", { class: answer, role: "img", "aria-label": answer ? spelled(answer) : "open" }, SIGNS[answer] ?? "○"),
      html("bdi", {}, kind === "timestamp" && mixed ? `Time of: ${text}` : text),
    ));
  });
  $("queue").replaceChildren(...rows);
  if (place() >= 0) reveal($("queue"), rows[place() - first], true);
}

function turnTo(name) {
  $("work").hidden = name === "result";
  $("result").hidden = name !== "result";
  for (const tab of document.querySelectorAll("nav button")) tab.ariaCurrent = tab.id === `to-${name}` ? "page" : null;
}

async function open(key) {
  item = await call("GET", `items/${key}`, { part });
  turnTo(part);
  $("to-transcript").disabled = !item.call.transcript;
  $("undo").disabled = !made.length && !item.decision;
  shown.show(item, `${place() + 1} of ${queue.items.length}`);
  $("text").focus({ preventScroll: true });
  listQueue();
  player.open(item);
}

async function enter(name) {
  part = name;
  await loadQueue();
  const next = queue.items.find(({ answer }) => !answer) ?? queue.items[0];
  await (next ? open(next.key) : showResult());
}

async function showResult(settings) {
  player.close();
  const found = await (settings ? call("PUT", "settings", {}, settings) : call("GET", "result"));
  await loadQueue();
  result.show(found);
  $("resume").hidden = !unfinished();
  $("resume").lastChild.textContent = `Go on with ${NAMES[unfinished()]}`;
  turnTo("result");
  if (!settings) $("verdict").focus({ preventScroll: true });
}

async function move(by) {
  const next = queue.items[place() + by];
  if (next) await open(next.key);
  else if (by > 0) await showResult();
}

/** A key that was pressed before its item appeared is no answer to it. */
function answer(given) {
  const meant = item;
  step(() => meant?.key === item?.key && meant?.revision === item?.revision && decide(given));
}

async function decide(given) {
  const reply = { answer: given, who: $("who").value.trim() || queue.who, ...shown.typed() };
  if (given !== "wrong" && item.decision && $("form").hidden) reply.correction = {};
  const saved = await change("PUT", item, reply);
  made.push({ part, key: saved.key, case: saved.case, revision: saved.revision });
  tellSaved(saved);
  await loadQueue();
  const next = [...queue.items.slice(place() + 1), ...queue.items].find((each) => !each.answer);
  await (next ? open(next.key) : part === "transcript" ? open(item.key) : showResult());
}

async function change(method, { key, revision }, reply) {
  try {
    return await call(method, `items/${key}/decision`, { part, revision }, reply);
  } catch (error) {
    if (error.status === 409) await loadQueue().then(() => open(key));
    throw error;
  }
}

async function undo() {
  const last = made.pop() ?? (item?.decision && !$("work").hidden && { part, ...item });
  if (!last) return;
  part = last.part;
  await loadQueue(last.case);
  const { revision } = await change("DELETE", last);
  for (const each of made) if (each.key === last.key) each.revision = revision;
  tell("Undone.");
  await loadQueue(last.case);
  await open(last.key);
}

function tellSaved({ text, decision, opinion }) {
  const agrees = opinion?.answer === decision.answer ? "agrees" : "disagrees";
  const compared = opinion && ![opinion.answer, decision.answer].includes("cannot-tell");
  tell(
    html("span", {}, shown.marked(decision.answer, `Saved as ${spelled(decision.answer)}`), html("bdi", {}, text)),
    opinion ? html("span", {}, html("b", {}, compared ? `mediaqa ${agrees}` : "mediaqa"), `: ${opinion.verdict}`) : "",
  );
}

async function saveReference() {
  const saved = await call("POST", "reference", { case: item.case });
  tell(`Saved ${saved.reference}, with a case in ${saved.suite}.`);
}

async function drawMore() {
  await call("PUT", "settings", {}, { sample: queue.counts.sample[1] + 10 });
  await enter("sample");
}

/** Enter in the form: a correction means wrong, and a note alone leaves the answer to be given. */
function submit() {
  const { correction } = shown.typed();
  if (Object.keys(correction).length) return decide("wrong");
  if (item.decision) return decide(item.decision.answer);
  return $("text").focus();
}

function onFieldKey(event) {
  const inForm = $("form").contains(event.target);
  if (event.key === "=" && ["fix-start", "fix-end"].includes(event.target.id)) event.target.value = clock(player.time(), 1);
  else if (event.key === "Enter" && inForm) step(submit);
  else if (event.key === "Escape" || event.key === "Enter") {
    if (inForm) shown.discard();
    $($("work").hidden ? "verdict" : "text").focus();
  } else return;
  event.preventDefault();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea")) return onFieldKey(event);
  const working = !$("work").hidden;
  const steps = { ArrowLeft: -STEP_SECONDS, ArrowRight: STEP_SECONDS };
  const control = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === event.key.toUpperCase() && each.checkVisibility(),
  );
  if (control) event.repeat || control.click();
  else if (event.key.toUpperCase() === "U") event.repeat || step(undo);
  else if (working && event.key in steps) player.seek(player.time() + steps[event.key]);
  else if (working && event.key === " " && !event.target.matches("button, a")) player.toggle();
  else if (working && event.key === "Escape") shown.discard();
  else return;
  event.preventDefault();
}

const STEPS = {
  "to-sample": () => enter("sample"),
  "to-flagged": () => enter("flagged"),
  "to-transcript": () => enter("transcript"),
  "to-result": () => showResult(),
  resume: () => enter(unfinished()),
  back: () => move(-1),
  skip: () => move(1),
  more: drawMore,
  save: saveReference,
  undo,
};
for (const [id, work] of Object.entries(STEPS)) $(id).addEventListener("click", () => step(work));
for (const id of Object.keys(SIGNS)) $(id).addEventListener("click", () => answer(id));
for (const id of ["toggle", "replay", "wider", "faster", "other"]) $(id).addEventListener("click", player[id]);
for (const control of document.querySelectorAll("[data-key]")) {
  control.prepend(html("kbd", { "aria-hidden": true }, control.dataset.key));
  control.setAttribute("aria-keyshortcuts", control.dataset.key);
}
$("edit").addEventListener("click", () => shown.edit());
$("remark").addEventListener("click", () => shown.edit("note"));
$("who").addEventListener("change", () => (sessionStorage.who = $("who").value));
$("margin").addEventListener("change", () => step(() => showResult({ margin: $("margin").value / 100 })));
document.addEventListener("keydown", onKey);
// After a click, Space is the player's again and does not press the same button.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
// Another tab may have decided something.
addEventListener("focus", () => {
  busy = busy.then(() => item && !$("work").hidden && loadQueue().then(listQueue)).catch(warn);
});

step(async () => {
  $("to-transcript").disabled = true;
  await loadQueue();
  await (unfinished() ? enter(unfinished()) : showResult());
});
