"""What a plot shows."""

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from solverlearn.lab.trials import Axis, Plot, Series
from solverlearn.report.charts import BLUE, GREEN, ORANGE, write_charts


def test_curves_that_coincide_all_show(tmp_path):
    curves = [Series(name, [(0, 1), (10, 1)]) for name in "abc"]
    write_charts(tmp_path / "plot.png", [Plot("Level", Axis("x"), Axis("y"), curves)])
    picture = imread(tmp_path / "plot.png")[..., :3]
    height, width, _ = picture.shape
    between_the_markers = picture[: height // 2, width // 3 : 2 * width // 3]
    for colour in (BLUE, ORANGE, GREEN):
        assert (np.abs(between_the_markers - to_rgb(colour)).max(axis=2) < 0.1).sum() > 20
