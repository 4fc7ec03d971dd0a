"""Each sampler's error traces on the same points."""

from playwright.sync_api import Browser
from plotly.subplots import make_subplots

import metrofit
from docs.pictures import EXAMPLES, IMAGES

_SAMPLERS = ["adaptive", "classic", "prior", "jump"]
_WIDTH, _HEIGHT = 1100, 680
_ALL_DEGREES = "#475569"  # since the chains of `jump` belong to no one degree


def draw(browser: Browser) -> None:
    points = metrofit.read_points(EXAMPLES / "cubic.csv")
    figure = make_subplots(2, 2, subplot_titles=_SAMPLERS, vertical_spacing=0.14)
    for index, sampler in enumerate(_SAMPLERS):
        fit = metrofit.fit(points, sampler=sampler, degrees=[1, 3, 5], seed=1)
        for trace in fit.plot("trace").data:
            trace.showlegend = index == 0
            if sampler == "jump":
                trace.line.color = _ALL_DEGREES
            figure.add_trace(trace, row=index // 2 + 1, col=index % 2 + 1)

    figure.update_xaxes(type="log", range=[0, 5], dtick=1, title="Step")
    figure.update_yaxes(type="log", range=[0.8, 4], dtick=1, title="Squared error")
    figure.update_layout(template="plotly_white", width=_WIDTH, height=_HEIGHT, margin={"t": 40})
    page = browser.new_page()
    page.set_content(figure.to_html(config={"staticPlot": True}))
    page.locator(".plotly-graph-div").screenshot(path=IMAGES / "samplers.png")
