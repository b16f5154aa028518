// Following the door: its stream of messages, and the outline of the hand that it sees.
const SILENCE_MS = 3500; // The door speaks every second.
const RETRY_MS = 1000;

export function follow(address, onMessage, onGone) {
  const source = new EventSource(address);
  let watchdog = setTimeout(gone, SILENCE_MS);
  function gone() {
    source.close();
    clearTimeout(watchdog);
    onGone();
    setTimeout(() => follow(address, onMessage, onGone), RETRY_MS);
  }
  source.onerror = gone;
  source.onmessage = (event) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(gone, SILENCE_MS);
    onMessage(JSON.parse(event.data));
  };
}

export function drawOutline(points, aspect = 4 / 3) {
  const svg = document.getElementById("outline");
  const corners = points.map(([x, y]) => [x * aspect, y]);
  // Each corner is rounded off between points near it on its two sides.
  const towards = ([x, y], [u, v]) => `${x + 0.35 * (u - x)} ${y + 0.35 * (v - y)}`;
  const path = corners.map((corner, index) => {
    const [before, after] = [corners.at(index - 1), corners[(index + 1) % corners.length]];
    return `${index ? "L" : "M"}${towards(corner, before)}Q${corner.join(" ")} ${towards(corner, after)}`;
  });
  svg.setAttribute("viewBox", `0 0 ${aspect} 1`);
  svg.firstElementChild.setAttribute("d", path.length ? `${path.join("")}Z` : "");
  svg.parentElement.classList.toggle("seen", path.length > 0);
}
