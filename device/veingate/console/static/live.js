// Keeps each element that has `data-live` equal to its namesake at that address.
const EVERY_MS = 1000;

async function refresh(address) {
  const response = await fetch(address, { headers: { "X-Live": "1" }, signal: AbortSignal.timeout(8000) });
  if (response.redirected) return location.assign("/sign-in");
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const shown = document.getElementById(fresh.id);
    if (shown.innerHTML === fresh.innerHTML) continue;
    const focused = shown.contains(document.activeElement) && document.activeElement.outerHTML;
    shown.replaceChildren(...fresh.childNodes);
    [...shown.querySelectorAll("a, button")].find((each) => each.outerHTML === focused)?.focus({ preventScroll: true });
  }
}

const live = document.querySelector("[data-live]");
while (live) {
  await new Promise((resume) => setTimeout(resume, EVERY_MS));
  if (document.hidden) continue;
  document.getElementById("offline").hidden = await refresh(live.dataset.live).then(() => true, () => false);
}
