// A form that fails says why beside its fields, and keeps what was typed.
import { post } from "./requests.js";

addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy === "true" || (question && !confirm(question))) return event.preventDefault();
  form.ariaBusy = "true";
  button?.classList.add("busy");
  if (form.getAttribute("method") !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  form.querySelector("[role=alert]")?.remove();
  try {
    const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
    const next = new URL(await post(address, new URLSearchParams(new FormData(form, button))), location);
    if (next.pathname + next.search !== location.pathname + location.search) return location.assign(next);
    // Reloading keeps the place on the page.
    form.reset();
    location.reload();
  } catch (error) {
    const alert = Object.assign(document.createElement("p"), { className: "callout problem", textContent: error.message });
    alert.setAttribute("role", "alert");
    form.append(alert);
    rest();
  }
});

function rest() {
  for (const form of document.forms) form.ariaBusy = null;
  for (const button of document.querySelectorAll(".busy")) button.classList.remove("busy");
}
addEventListener("pageshow", rest);

// A choice made with a pointer takes effect at once. From the keyboard, each arrow or digit would count as one.
let byPointer = false;
addEventListener("pointerdown", () => (byPointer = true));
addEventListener("keydown", () => (byPointer = false));
addEventListener("change", ({ target }) => {
  if (byPointer && target.matches("select, [type=date]")) target.closest("[data-auto]")?.requestSubmit();
});
