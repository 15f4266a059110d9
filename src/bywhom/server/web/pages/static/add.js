// Sends files a few at a time, and follows each until it has been read.
import { load, pause, post } from "./requests.js";

const AT_ONCE = 3;
const section = document.getElementById("files");
const [drop, picker, list] = [".drop", "[type=file]", ".uploads"].map((selector) => section.querySelector(selector));
const waiting = [];
let sending = 0;

function add(file, name = file.name) {
  const row = section.querySelector("template").content.firstElementChild.cloneNode(true);
  // A retry goes to the same readers, whatever the menu says by then.
  const upload = { file, name, row, audience: section.querySelector("select").value };
  row.querySelector(".name").textContent = name;
  row.querySelector("button").addEventListener("click", () => queue(upload));
  list.append(row);
  queue(upload);
}

function queue(upload) {
  show(upload.row, "waiting", "Waiting its turn");
  waiting.push(upload);
  work();
}

async function work() {
  if (sending >= AT_ONCE || !waiting.length) return;
  const { file, name, row, audience } = waiting.shift();
  const most = Number(section.dataset.mostMb);
  sending++;
  try {
    if (!file.size) throw new Error("It is empty.");
    if (file.size > most * 1e6) throw new Error(`It is over the limit of ${most} MB.`);
    const address = `/add/file?${new URLSearchParams({ name, audience })}`;
    await follow(row, await post(address, file, ({ loaded, total }) => show(row, "running", "Sending", loaded, total)));
  } catch (error) {
    show(row, "failed", Object.assign(document.createElement("p"), { className: "problem", textContent: error.message }));
  }
  sending--;
  work();
}

async function follow(row, address) {
  for (let wait = 100; ; wait = Math.min(wait * 1.5, 1500)) {
    const page = await load(address, true).catch(() => null);
    const receipt = page?.getElementById("receipt");
    if (page && !receipt) throw new Error("You are signed out. It was received, and will be added.");
    if (!receipt) show(row, "waiting", "It was received. Waiting for the server to come back.");
    else show(row, receipt.dataset.state, [...receipt.children], Number(receipt.dataset.done), Number(receipt.dataset.total));
    if (["done", "failed"].includes(row.dataset.state)) return;
    await pause(wait);
  }
}

function show(row, state, words, done = 0, total = 0) {
  const bar = row.querySelector("progress");
  row.dataset.state = state;
  row.querySelector(".outcome").replaceChildren(...[words].flat());
  row.querySelector("button").hidden = state !== "failed";
  bar.hidden = state === "done" || state === "failed";
  total ? (bar.value = done / total) : bar.removeAttribute("value");
}

async function walk(entry) {
  if (entry.isFile) return entry.file((file) => add(file, entry.fullPath.slice(1)));
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const inner of batch) if (!inner.name.startsWith(".") && inner.name !== "node_modules") await walk(inner);
  }
}

picker.addEventListener("change", () => {
  for (const file of picker.files) add(file);
  picker.value = "";
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  drop.classList.add("over");
});
addEventListener("dragleave", () => drop.classList.remove("over"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  drop.classList.remove("over");
  for (const item of [...event.dataTransfer.items].filter((one) => one.kind === "file")) {
    const entry = item.webkitGetAsEntry();
    entry?.isDirectory ? walk(entry) : add(item.getAsFile());
  }
});
addEventListener("beforeunload", (event) => (waiting.length || sending) && event.preventDefault());
