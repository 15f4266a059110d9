// A run's scores: a dot for each attempt, and a line for the best so far.
import { colour, font } from "./colours.js";

const HEIGHT = 250;
const holder = document.getElementById("chart");
let chart = null;

function series() {
  const { seconds, scores, direction } = JSON.parse(document.getElementById("summary").dataset.chart);
  const better = direction === "maximize" ? Math.max : Math.min;
  let best = scores[0];
  return [seconds, scores, scores.map((score) => (best = better(best, score)))];
}

const elapsed = (seconds) => (seconds < 120 ? `${+seconds.toFixed(1)} s` : seconds < 7200 ? `${+(seconds / 60).toFixed(1)} min` : `${+(seconds / 3600).toFixed(1)} h`);
const figure = (value) => String(+value.toPrecision(5));

function draw() {
  const axis = { stroke: colour("soft"), font: `12px ${font}`, grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
  const options = {
    width: holder.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false, range: (_, first, last) => [first ?? 0, Math.max(last ?? 0, (first ?? 0) + 10)] } },
    axes: [
      { ...axis, space: 70, size: 30, values: (_, ticks) => ticks.map(elapsed), incrs: [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400] },
      { ...axis, size: 60, values: (_, ticks) => ticks.map(figure) },
    ],
    series: [
      {},
      { stroke: colour("edge"), paths: () => null, points: { show: true, size: 5, fill: colour("edge") } },
      { stroke: colour("accent"), width: 2.5, paths: uPlot.paths.stepped({ align: 1 }), points: { show: false } },
    ],
  };
  chart?.destroy();
  chart = new uPlot(options, series(), holder);
}

draw();
addEventListener("themed", draw);
addEventListener("refreshed", () => chart.setData(series()));
new ResizeObserver(() => chart.setSize({ width: holder.clientWidth, height: HEIGHT })).observe(holder);
