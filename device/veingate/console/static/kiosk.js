// The screen at the door. The server chooses the words; this only shows them and takes keys.
import { drawOutline, follow } from "./follow.js";

const DECISION_MS = 2500;
const HINT_MS = 2000;
const KEYPAD_IDLE_MS = 10000; // Nobody may finish a code that somebody else began.
const GONE = { kind: "broken", title: "Out of order", line: "Please ask an administrator." };
const WITH_KEYPAD = ["ready", "codes_only", "code_first"];

const $ = (id) => document.getElementById(id);
const now = { standing: { kind: "starting", title: "Starting", line: "" }, advice: null, hint: null, typing: false };
const timers = {};

function after(name, milliseconds, act) {
  clearTimeout(timers[name]);
  timers[name] = setTimeout(() => (act(), render()), milliseconds);
}

function say(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

function render() {
  const { kind, title, line, notice = [], placements = 0, needed = 0 } = now.standing;
  const keypad = WITH_KEYPAD.includes(kind) && (now.typing || kind !== "ready");
  const instruction = now.hint ?? (keypad ? null : now.advice);
  const asked = keypad && kind === "ready";
  $("standing").dataset.kind = asked ? "typing" : kind;
  $("keypad").hidden = !keypad;
  $("picture").hidden = keypad;
  if (asked) [say($("title"), "Type your code"), say($("line"), "Then press Enter.")];
  else if (instruction && kind === "ready") [say($("title"), instruction), say($("line"), "")];
  else [say($("title"), title), say($("line"), (["enrolling", "code_first"].includes(kind) && instruction) || line)];
  say($("notice"), notice.join("\n\n"));
  say($("steps"), "●".repeat(placements) + "○".repeat(needed - placements));
}

function hear(message) {
  if (message.type === "standing") {
    if (message.kind !== now.standing.kind) stopTyping();
    now.standing = message;
  } else if (message.type === "hand") {
    drawOutline(message.outline, message.aspect);
    now.advice = message.instruction;
  } else if (message.type === "hint") {
    now.hint = message.instruction;
    after("hint", HINT_MS, () => (now.hint = null));
  } else {
    const cover = $("decision");
    cover.className = message.kind;
    cover.querySelector("h1").textContent = message.title;
    cover.querySelector("p").textContent = message.line;
    cover.hidden = false;
    now.hint = null;
    after("decision", DECISION_MS, () => ((cover.hidden = true), cover.querySelector("p").replaceChildren()));
  }
  render();
}

function send(path, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  fetch(`/kiosk/${path}`, request).catch(() => {}); // The outcome, or the outage, comes by the stream.
}

function type(change) {
  if (!WITH_KEYPAD.includes(now.standing.kind)) return;
  $("code").value = change($("code").value).slice(0, $("code").maxLength);
  $("decision").hidden = true;
  now.typing = true;
  after("keypad", KEYPAD_IDLE_MS, stopTyping);
  render();
}

function stopTyping() {
  $("code").value = "";
  now.typing = false;
}

function enter(event) {
  event.preventDefault();
  if ($("code").value) send("code", { code: $("code").value });
  stopTyping();
  render();
}

for (const key of $("keypad").querySelectorAll("[value]")) key.onclick = () => type((code) => code + key.value);
$("delete").onclick = () => type((code) => code.slice(0, -1));
$("use-code").onclick = () => (type(() => ""), $("code").focus());
$("back").onclick = () => (stopTyping(), render(), $("use-code").focus());
$("code").oninput = () => type((code) => code);
$("keypad").onsubmit = enter;
$("agree").onclick = () => send("agree");
$("decline").onclick = $("cancel").onclick = () => send("decline");
document.oncontextmenu = (event) => event.preventDefault();
// A keyboard or a card reader types into the code wherever the focus is.
document.onkeydown = (event) => {
  if (event.key === "Escape") $("back").click();
  else if (/^[0-9a-z]$/i.test(event.key) && !event.ctrlKey && !event.altKey) {
    type((code) => code);
    $("code").focus();
  }
};

follow("/kiosk/stream", hear, () => {
  drawOutline([]);
  hear({ type: "standing", ...GONE });
});
