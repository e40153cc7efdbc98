// Draws each figure.chart from the JSON inside it. Only a page that has a chart loads this, or Plotly.
const charts = [...document.querySelectorAll("figure.chart")];
const figureOf = (chart) => JSON.parse(chart.querySelector("script").textContent);

// The cloud button would upload hidden ratings to another host.
const config = { locale: "site", responsive: true, displayModeBar: false, showSendToCloud: false };

// Dates as on the rest of the site: 5 Mar 2026.
const format = { dayMonth: "%-d %b", dayMonthYear: "%-d %b %Y" };

const draw = (chart) => {
  const plot = chart.querySelector(".plot");
  const { color, borderTopColor: lines, fontFamily } = getComputedStyle(plot);
  const { backgroundColor: surface, color: text } = getComputedStyle(chart.closest(".card"));
  const { data, layout } = figureOf(chart);
  Object.assign(layout, {
    font: { color, family: fontFamily, size: 12 },
    hoverlabel: { bgcolor: surface, bordercolor: lines, font: { color: text } },
    paper_bgcolor: surface,
    plot_bgcolor: surface,
    // A swipe across a chart must still scroll a phone.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
  });
  layout.yaxis.gridcolor = layout.xaxis.linecolor = lines;
  layout.yaxis.ticklabelstandoff = 6;
  Plotly.react(plot, data, layout, config);
};

const followClicks = (chart) =>
  chart.querySelector(".plot").on("plotly_click", ({ points }) => {
    const address = points.find((point) => point.data.name === "Rating")?.customdata;
    if (address) location.assign(address);
  });

// A chart that was drawn while it was folded away has yet to find its size.
const sizes = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.data && target.offsetWidth) Plotly.Plots.resize(target);
});
for (const chart of charts) sizes.observe(chart.querySelector(".plot"));

// A label can hold a name: take off its escaping for Plotly, and keep a spreadsheet from running it.
const asText = (label) => label.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
const inert = (text) => text.replace(/(?<=^|;)(?=['"\s]*[=+\-@＝＋－＠])/g, "'");
const quoted = (value) => `"${typeof value === "string" ? inert(asText(value)).replaceAll('"', '""') : value}"`;

const interval = ({ y, error_y: error }, i) =>
  error?.array[i] == null ? ["", ""] : [y[i] - error.arrayminus[i], y[i] + error.array[i]].map((end) => end.toFixed(4));

const download = (chart, fileName) => {
  const series = figureOf(chart).data.filter((trace) => trace.hoverinfo !== "skip");
  const rows = series.flatMap((trace) =>
    trace.x.map((at, i) => [quoted(trace.name), quoted(at), trace.y[i], ...interval(trace, i)].join()),
  );
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([["series,x,y,low,high", ...rows].join("\n")], { type: "text/csv" }));
  link.download = fileName;
  link.click();
};

for (const chart of charts) {
  const button = chart.querySelector("[data-download]");
  button.addEventListener("click", () => download(chart, button.dataset.download));
}

// A chart keeps a slow phone busy, so between two of them the browser gets to paint, and to answer taps.
const breathe = () => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));

const drawAll = async () => {
  Plotly.register({ moduleType: "locale", name: "site", format });
  document.addEventListener("themechange", () => charts.forEach(draw));
  for (const chart of charts) {
    draw(chart);
    followClicks(chart);
    await breathe();
  }
};

// Fetched any sooner, Plotly would share the line with the page's own styles.
await breathe();
const plotly = document.createElement("script");
plotly.src = document.querySelector("[data-plotly]").dataset.plotly;
plotly.addEventListener("load", drawAll);
document.head.append(plotly);
