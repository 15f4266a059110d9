// What every page has. Each page works without it, but for uploads, the graph's picture and the chart.
import "./forms.js";
import "./live.js";
import "./peek.js";

const root = document.documentElement;

document.querySelector("[data-theme-switch]")?.addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  dispatchEvent(new Event("themed"));
  localStorage.theme = root.dataset.theme;
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => dispatchEvent(new Event("themed")));

document.querySelector("[data-menu]")?.addEventListener("click", ({ currentTarget: button }) => {
  button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select")) return;
  event.preventDefault();
  const box = document.querySelector(".question input");
  box ? (box.focus(), box.select()) : location.assign("/");
});

document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
if (location.hash === "#quote") document.getElementById("quote")?.scrollIntoView({ block: "center" });

// A browser never sends what follows the #, so a token there reaches no log.
const token = document.querySelector(".sign-in [name=token]");
function fillInToken() {
  if (!token || !location.hash) return;
  token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
}
fillInToken();
addEventListener("hashchange", fillInToken);
for (const field of document.querySelectorAll("[data-address]")) field.value = location.origin + field.value;
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = button.parentElement.querySelector("input");
    field.select();
    // Over plain HTTP there is no clipboard, and the selection has to do.
    if (navigator.clipboard) await navigator.clipboard.writeText(field.value).then(() => (button.textContent = "Copied"));
  });
}

// A button that names a key is pressed by it.
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  document.querySelector(`button[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});
