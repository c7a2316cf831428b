// The look that all charts share. Callers give points in SI, each with its own caption.

import { fromSi, headed } from "./units.js";

const SPOTS = 40; // along each axis

const { Chart } = window;
const style = getComputedStyle(document.documentElement);

export const colour = (name) => style.getPropertyValue(`--${name}`).trim();

Object.assign(Chart.defaults.font, { family: style.fontFamily, size: 11 });
Object.assign(Chart.defaults, { color: colour("muted"), borderColor: colour("faint"), animation: false });

/** Redraw the chart in `frame` in the shape that it has on paper, while it is printed. */
export function reshapeOnPaper(frame) {
  const chart = () => Chart.getChart(frame.querySelector("canvas"));
  addEventListener("beforeprint", () => chart()?.resize(440, 240));
  addEventListener("afterprint", () => chart()?.resize());
}

export function line(label, data, name, settings) {
  const look = { showLine: true, pointRadius: 0, pointStyle: "line", borderWidth: 2, borderColor: colour(name) };
  return { label, data, ...look, ...settings };
}

export function marks(label, data, name, settings) {
  const look = { pointRadius: 3.5, borderWidth: 1.5, borderColor: colour(name), backgroundColor: colour(name) };
  return { label, data, clip: false, ...look, ...settings };
}

/** Of many points, one for each spot on the chart. Strays stay, and a long history draws quickly. */
export function thinned(points) {
  if (points.length <= SPOTS ** 2 / 4) return points;
  const spotter = (axis) => {
    const [least, most] = extent(points.map((point) => point[axis]));
    return (point) => Math.round((SPOTS * (point[axis] - least)) / (most - least || 1));
  };
  const [across, up] = [spotter("x"), spotter("y")];
  return [...new Map(points.map((point) => [across(point) * (SPOTS + 1) + up(point), point])).values()];
}

/** The least and the most of a list that may be too long to spread. */
export const extent = (values) => [Math.min, Math.max].map((pick) => values.reduce((one, other) => pick(one, other)));

/** Leave the chart in `frame` empty, with `reason` in its place. */
export function clearChart(frame, reason = "") {
  const canvas = frame.querySelector("canvas");
  Chart.getChart(canvas)?.destroy();
  canvas.hidden = true;
  frame.querySelector("p").textContent = reason;
}

/** Datasets are listed front first. An axis is `{label, unit, min, max, tickText}`, or logarithmic by `logTicks`. */
export function drawChart(frame, { description, x, y, datasets, onPick }) {
  const canvas = Object.assign(frame.querySelector("canvas"), { hidden: false, ariaLabel: description });
  frame.querySelector("p").textContent = "";
  const converted = (point) => ({ ...point, x: fromSi(point.x, x.unit), y: fromSi(point.y, y.unit) });
  const shown = datasets.filter(({ data }) => data.length).map((set) => ({ ...set, data: set.data.map(converted) }));
  const picked = ([hit]) => hit && onPick && shown[hit.datasetIndex].data[hit.index].pick;
  const options = {
    maintainAspectRatio: false,
    devicePixelRatio: Math.max(devicePixelRatio, 2), // sharp on paper too
    locale: "en",
    interaction: { mode: "nearest", intersect: Boolean(onPick) },
    scales: { x: scale(x), y: scale(y) },
    onHover: (event, hits) => (canvas.style.cursor = picked(hits) ? "pointer" : ""),
    // Later, since picking redraws the chart that is handling the click.
    onClick: (event, hits) => picked(hits) && setTimeout(onPick, 0, picked(hits)),
    plugins: {
      legend: {
        position: "bottom",
        align: "start",
        onClick: null,
        labels: { usePointStyle: true, boxHeight: 7, padding: 10, filter: (item) => item.text },
      },
      tooltip: {
        displayColors: false,
        filter: ({ raw }) => raw.caption,
        callbacks: { label: ({ raw }) => raw.caption },
      },
    },
  };
  const chart = Chart.getChart(canvas) ?? new Chart(canvas, { type: "scatter" });
  Object.assign(chart, { options, data: { datasets: shown } }).update();
}

function scale({ label, unit, min, max, logTicks, tickText }) {
  const end = (value) => (value === undefined ? undefined : fromSi(value, unit));
  const axis = {
    type: "linear",
    title: { display: true, text: headed(label, unit) },
    min: end(min),
    max: end(max),
    ticks: { includeBounds: false, maxTicksLimit: 9, maxRotation: 0, format: { useGrouping: false } },
  };
  if (tickText) Object.assign(axis.ticks, { callback: tickText, maxTicksLimit: 5, precision: 0 });
  if (!logTicks) return axis;
  const ticks = logTicks.filter((value) => value >= min && value <= max).map((value) => ({ value }));
  return {
    ...axis,
    type: "logarithmic",
    ticks: { callback: String, maxRotation: 0, autoSkip: false },
    afterBuildTicks: (built) => (built.ticks = ticks),
  };
}
