// The aiming view.
import { drawOutline, follow } from "./follow.js";

const NO_PICTURE_MS = 2500;
let pictureAt = performance.now();

function show(words, { outline = [], aspect, advice = {} } = {}) {
  const state = document.getElementById("camera-state");
  if (state.textContent !== words) state.textContent = words;
  drawOutline(outline, aspect);
  for (const row of document.querySelectorAll("[data-check]")) {
    const said = advice[row.dataset.check];
    const [tone, icon] = !said ? ["", "dot"] : said === "good" ? ["good", "yes"] : ["warn", "alert"];
    row.querySelector("small").textContent = said === "good" ? "Good." : (said ?? "–");
    row.querySelector(".mark").className = `mark ${tone}`;
    row.querySelector("use").setAttribute("href", `/static/icons.svg#${icon}`);
  }
}

follow(
  "/live/camera",
  (view) => {
    if (view.advice) {
      pictureAt = performance.now();
      show("Hold a hand where people will hold theirs, and adjust until all is good.", view);
    } else if (performance.now() - pictureAt > NO_PICTURE_MS) {
      show("The camera sends no pictures. The overview says why.");
    }
  },
  () => show("The door service does not answer."),
);
