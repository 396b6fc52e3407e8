"""Draws docs/speed.svg from the first table under "CPU" and under "GPU" in docs/performance.md."""

import importlib
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parents[1] / "docs"
SHOWN = {
    "canny_3": "Canny",
    "good_features": "Good features",
    "top_up_tracks": "Topping up tracks",
    "orb": "ORB",
    "fast": "FAST",
    "harris_response": "Harris response",
    "nms_9x9_f32": "9x9 suppression",
    "sobel": "Sobel",
    "threshold": "Threshold",
}


def first_table(heading: str) -> dict[str, dict[str, str]]:
    """Each row by its first cell, and its cells by their header."""
    section = (DOCS / "performance.md").read_text().partition(f"\n## {heading}\n")[2]
    table = next(part for part in section.split("\n\n") if part.startswith("|"))
    header, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in table.splitlines())
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def draw(axes: Any, title: str, table: dict[str, dict[str, str]], column: str) -> None:
    rows = {
        f"{label} ({table[name]['peer']})": float(table[name][column].partition("x")[0])
        for name, label in SHOWN.items()
        if table.get(name, {}).get(column)
    }
    labels = sorted(rows, key=rows.__getitem__)
    bars = axes.barh(labels, [rows[label] for label in labels], height=0.6, color="#2a6fb0")
    axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.axvline(1, color="#999999", linewidth=1, zorder=0)
    axes.set_title(title, loc="left", fontweight="bold")
    axes.set_xticks([1], ["peer"])
    axes.tick_params(length=0)
    axes.margins(x=0.12)
    axes.spines[:].set_visible(False)


def main() -> None:
    plot = importlib.import_module("matplotlib.pyplot")
    plot.rcParams.update({"font.size": 9, "svg.hashsalt": "keenpoint"})
    figure, (cpu, gpu) = plot.subplots(1, 2, figsize=(9, 2.9), layout="constrained")
    draw(cpu, "One CPU thread", first_table("CPU"), "overall")
    draw(gpu, "GPU, kernel time at 1080p", first_table("GPU"), "ratio")
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
