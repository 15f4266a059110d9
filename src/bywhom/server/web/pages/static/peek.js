// On a wide screen, a citation opens its source beside the page.
import { isPlainClick, load } from "./requests.js";

const panel = document.getElementById("peek");
const wide = matchMedia("(min-width: 1180px)");
let opener = null;

async function open(link, asked) {
  opener?.removeAttribute("aria-current");
  (opener = link).setAttribute("aria-current", "true");
  const source = (await load(link.href).catch(() => null))?.getElementById("source");
  if (opener !== link) return;
  if (!source) return asked && location.assign(link.href);
  const title = source.querySelector("h1");
  title.replaceWith(Object.assign(document.createElement("h2"), { className: "title", textContent: title.textContent }));
  const held = panel.querySelector(".held");
  held.replaceChildren(source);
  panel.querySelector(".bar a").href = link.href;
  panel.hidden = false;
  const quote = held.querySelector("#quote");
  held.scrollTop = 0;
  const below = quote ? quote.getBoundingClientRect().top - held.getBoundingClientRect().top : 0;
  if (below > held.clientHeight * 0.75) held.scrollTop = below - held.clientHeight / 3;
  if (asked) held.focus({ preventScroll: true });
}

function close() {
  if (!opener) return;
  panel.hidden = true;
  opener.removeAttribute("aria-current");
  opener.focus({ preventScroll: true });
  opener = null;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-peek]");
  if (!link || !wide.matches || !isPlainClick(event)) return;
  event.preventDefault();
  open(link, true);
});
addEventListener("keydown", (event) => event.key === "Escape" && close());
wide.addEventListener("change", close);
panel?.querySelector("button").addEventListener("click", close);

const first = document.querySelector("[data-peek-first] a[data-peek]");
if (first && wide.matches) open(first, false);
