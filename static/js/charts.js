// Draws each figure.chart from the JSON inside it. Plotly is large, so only pages with a chart load it.
{
  const charts = [...document.querySelectorAll("figure.chart")];
  const figureOf = (chart) => JSON.parse(chart.querySelector("script").textContent);

  // The cloud button would upload hidden ratings to another host.
  const config = { responsive: true, displayModeBar: false, showSendToCloud: false };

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
    Plotly.react(plot, data, layout, config);
  };

  // A label can hold a name: take off its escaping for Plotly, and keep a spreadsheet from running it.
  const asText = (label) => label.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
  const inert = (text) => text.replace(/(?<=^|;)(?=['"\s]*[=+\-@＝＋－＠])/g, "'");
  const quoted = (value) => `"${typeof value === "string" ? inert(asText(value)).replaceAll('"', '""') : value}"`;

  const download = (chart, fileName) => {
    const series = figureOf(chart).data.filter((trace) => trace.hoverinfo !== "skip");
    const rows = series.flatMap(({ name, x, y }) => x.map((at, i) => [quoted(name), quoted(at), y[i] ?? ""].join()));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([["series,x,y", ...rows].join("\n")], { type: "text/csv" }));
    link.download = fileName;
    link.click();
  };

  if (charts.length) {
    const plotly = document.createElement("script");
    plotly.src = document.currentScript.dataset.plotly;
    plotly.addEventListener("load", () => {
      charts.forEach(draw);
      document.addEventListener("themechange", () => charts.forEach(draw));
    });
    document.head.append(plotly);
  }
  for (const chart of charts) {
    const button = chart.querySelector("[data-download]");
    button.addEventListener("click", () => download(chart, button.dataset.download));
  }
}
