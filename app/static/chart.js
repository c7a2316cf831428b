// The look that all charts share. Callers give points in SI, each with its own caption.

import { element } from "./dom.js";
import { fromSi, headed } from "./units.js";

const DAY_MS = 86_400_000;
const SPOTS = 40; // along each axis

const { Chart } = window;
const style = getComputedStyle(document.documentElement);

const colour = (name) => style.getPropertyValue(`--${name}`).trim();

Object.assign(Chart.defaults.font, { family: style.fontFamily, size: 11 });
Object.assign(Chart.defaults, { color: colour("muted"), borderColor: colour("faint"), animation: false });

/** While the page is printed, each chart is redrawn in the shape that it has on paper. */
addEventListener("beforeprint", () => Object.values(Chart.instances).forEach((chart) => chart.resize(440, 230)));
addEventListener("afterprint", () => Object.values(Chart.instances).forEach((chart) => chart.resize()));

export const chartFrame = () =>
  element("div", { className: "chart" }, element("canvas", { role: "img" }), element("p", { className: "hint" }));

/** Chart.js holds on to a chart whose canvas has gone. */
export const removeCharts = (region) =>
  region.querySelectorAll("canvas").forEach((each) => Chart.getChart(each)?.destroy());

export function line(label, data, name, settings) {
  const look = { showLine: true, pointRadius: 0, pointStyle: "line", borderWidth: 2, borderColor: colour(name) };
  return { label, data, ...look, ...settings };
}

export function marks(label, data, name, settings) {
  const look = { pointRadius: 3.5, borderWidth: 1.5, borderColor: colour(name), backgroundColor: colour(name) };
  return { label, data, clip: false, ...look, ...settings };
}

/** A line at `y`, from one end of the axis `x` to the other. */
export const level = (label, y, { min, max }, name, settings) =>
  line(
    label,
    [min, max].map((x) => ({ x, y })),
    name,
    { borderWidth: 1, ...settings },
  );

/** A line at `x`, between two `ends`. */
export const upright = (label, x, ends, settings) =>
  line(
    label,
    ends.map((y) => ({ x, y })),
    "warning",
    { borderWidth: 1.5, borderDash: [4, 3], ...settings },
  );

export function band(label, upper, lower) {
  const look = { borderWidth: 0, backgroundColor: colour("band"), pointStyle: "rect" };
  return [line(label, upper, "band", { ...look, fill: "+1" }), line("", lower, "band", look)];
}

export const dayOf = (date) => Date.parse(date) / DAY_MS;

/** An axis for points at the `dayOf` these dates. Over a long time its ticks are at the first of a month. */
export function dateAxis(dates) {
  const [first, last] = extent(dates.map(dayOf));
  const style =
    last - first > 100 ? { month: "short", year: "numeric" } : { day: "numeric", month: "short", year: "2-digit" };
  const { format } = new Intl.DateTimeFormat("en-GB", { ...style, timeZone: "UTC" });
  const tickText = (day) => format(day * DAY_MS);
  const [start, months] = [new Date(first * DAY_MS), (last - first) / 30];
  const monthly = Array.from(
    { length: 7 },
    (_, at) => Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + 1 + at * Math.ceil(months / 6)) / DAY_MS,
  );
  return {
    label: "Cast on",
    unit: "",
    min: first - 1,
    max: last + 1,
    tickText,
    ticks: style.day ? undefined : monthly,
  };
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

/** Datasets are listed front first. An axis is `{label, unit}`, with any of the others that `scale` takes. */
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

function scale({ label, unit, min, max, ticks, tickText, isLogarithmic }) {
  const end = (value) => (value === undefined ? undefined : fromSi(value, unit));
  const placed = ticks?.filter((value) => value >= min && value <= max).map((value) => ({ value }));
  return {
    type: isLogarithmic ? "logarithmic" : "linear",
    title: { display: true, text: headed(label, unit) },
    min: end(min),
    max: end(max),
    ticks: {
      ...{ includeBounds: false, maxTicksLimit: 9, maxRotation: 0, format: { useGrouping: false } },
      ...(tickText && { callback: tickText, maxTicksLimit: 7, precision: 0 }),
      ...(isLogarithmic && { callback: String, autoSkip: false }),
    },
    afterBuildTicks: placed && ((built) => (built.ticks = placed)),
  };
}
