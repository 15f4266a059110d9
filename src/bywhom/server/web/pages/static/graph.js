// Draws the neighbourhood that the list has, and adds another each time that an entity is chosen.
import { colour, font } from "./colours.js";
import { isPlainClick, load } from "./requests.js";

const REACH = 190;
const style = () => [
  {
    selector: "node",
    style: {
      label: "data(label)", width: 18, height: 18, color: colour("ink"), "font-family": font.replaceAll('"', ""), "font-size": 14,
      "background-color": colour("card"), "border-width": 2.5, "border-color": colour("accent"),
      "text-valign": "bottom", "text-margin-y": 7, "text-wrap": "ellipsis", "text-max-width": 150,
      "text-background-color": colour("card"), "text-background-opacity": 0.85, "text-background-padding": 2,
    },
  },
  { selector: "node.opened", style: { "background-color": colour("accent") } },
  { selector: "node.chosen", style: { width: 28, height: 28, "font-weight": "bold", "border-width": 6, "border-color": colour("marker") } },
  {
    selector: "edge",
    style: {
      width: 1.5, "curve-style": "bezier", "line-color": colour("edge"), "line-style": "dashed", label: "data(relation)",
      color: colour("soft"), "font-family": font.replaceAll('"', ""), "font-size": 12,
      "text-background-color": colour("card"), "text-background-opacity": 1, "text-background-padding": 3,
    },
  },
  { selector: "edge.link", style: { "line-style": "solid", "target-arrow-shape": "triangle", "target-arrow-color": colour("edge") } },
];
const graph = cytoscape({ container: document.getElementById("canvas"), style: style(), minZoom: 0.3, maxZoom: 1.25, autounselectify: true });

function node(name, position) {
  const found = graph.getElementById(`node ${name}`);
  const label = name.replace(/^[a-z][a-z0-9-]*:(?![:/\s\d])/, "");
  return found.length ? found : graph.add({ data: { id: `node ${name}`, name, label }, position });
}

function draw(list) {
  const isFirst = graph.nodes().empty();
  const centre = node(list.dataset.name, { x: 0, y: 0 });
  const { x, y } = centre.position();
  const edges = JSON.parse(list.dataset.edges);
  const fresh = [...new Set(edges.map((edge) => edge.entity))].filter((name) => graph.getElementById(`node ${name}`).empty());
  // What is drawn stays in its place. New neighbours fan out, away from the middle.
  const arc = isFirst ? 2 * Math.PI : Math.min(1.3 * Math.PI, fresh.length * 0.8);
  fresh.forEach((name, n) => {
    const angle = Math.atan2(y, x) + arc * ((n + 0.5) / fresh.length - 0.5);
    const reach = REACH * (fresh.length > 10 ? 1.2 + 0.55 * (n % 2) : 1) + (x || y || isFirst ? 0 : 2 * REACH);
    node(name, { x: x + reach * Math.cos(angle), y: y + reach * Math.sin(angle) });
  });
  for (const { entity, relation, outward } of edges) {
    const ends = [centre.id(), node(entity).id()];
    const [source, target] = relation ? (outward ? ends : ends.reverse()) : ends.sort();
    const id = JSON.stringify([source, relation, target]);
    if (graph.getElementById(id).empty()) graph.add({ data: { id, source, target, relation: relation?.replace(/[-_]/g, " ") ?? "" }, classes: relation ? "link" : "" });
  }
  graph.nodes().removeClass("chosen");
  centre.addClass("opened chosen");
  graph.fit(undefined, 40);
  graph.container().dataset.entities = graph.nodes().length;
}

async function expand(address) {
  const list = (await load(address).catch(() => null))?.getElementById("around");
  if (!list) return location.assign(address);
  document.getElementById("around").replaceWith(list);
  history.replaceState(null, "", address);
  draw(list);
  return list;
}

graph.on("tap", "node", ({ target }) => expand(`/graph?${new URLSearchParams({ name: target.data("name") })}`));
graph.on("mouseover mouseout", "node", ({ type }) => graph.container().classList.toggle("points", type === "mouseover"));
addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-expand]");
  if (!link || !isPlainClick(event)) return;
  event.preventDefault();
  (await expand(link.href))?.focus({ preventScroll: true });
});
addEventListener("themed", () => graph.style(style()));
draw(document.getElementById("around"));
