"""Draws the ratios that `race.py` measured on one thread."""

from collections.abc import Mapping
from pathlib import Path

# For each set and each of its models: the ratio against the format's own engine, and that
# against the fastest peer.
Ratios = Mapping[str, Mapping[str, tuple[float, float]]]


def draw(ratios: Ratios, cpu: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    labels = ("the format's own engine (LiteRT or ONNX Runtime)", "the fastest peer raced")
    counts = [len(models) for models in ratios.values()]
    figure = Figure(figsize=(8, 1.4 + 0.27 * sum(counts)), layout="constrained")
    panels = figure.subplots(len(counts), sharex=True, height_ratios=counts, squeeze=False)[:, 0]
    for panel, (title, models) in zip(panels, ratios.items(), strict=True):
        for side, colour in enumerate(("#1f6fb2", "#f0a030")):
            places = [row + 0.4 * side - 0.2 for row in range(len(models))]
            values = [pair[side] for pair in models.values()]
            bars = panel.barh(places, values, 0.4, color=colour, label=labels[side])
            panel.bar_label(bars, fmt="%.2f", fontsize=6, padding=2)
        panel.set_yticks(range(len(models)), list(models), fontsize=8)
        panel.set_ylim(len(models) - 0.5, -0.5)
        panel.set_ylabel(title)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel(f"The peer's time over Weebill's, on one thread\n{cpu}")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "race"}):
        figure.savefig(path, metadata={"Date": None})
