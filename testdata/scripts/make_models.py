"""Saves two untrained models, shaped like OCR models, in the format of the installed Paddle.

Run it with Paddle 2.6 for the legacy format, and with 3.0, 3.1 and 3.3 for JSON versions 1, 2 and 4.
"""

import numpy as np
import paddle
from export import export
from paddle import nn
from paddle.nn import functional


class Segmenter(nn.Layer):
    """Has a gate, a pyramid, a concat and a transposed convolution."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2D(3, 6, 3, 2, 1), nn.BatchNorm2D(6), nn.LeakyReLU(0.1))
        self.down = nn.Sequential(nn.AvgPool2D(2), nn.Conv2D(6, 6, 5, 1, 2, groups=6), nn.Conv2D(6, 6, 1), nn.ReLU())
        self.gate = nn.Sequential(nn.AdaptiveAvgPool2D(1), nn.Conv2D(6, 6, 1), nn.Hardsigmoid())
        self.head = nn.Sequential(nn.Conv2DTranspose(12, 1, 2, 2), nn.Sigmoid())

    def forward(self, x: paddle.Tensor) -> list[paddle.Tensor]:
        fine = self.stem(x)
        coarse = self.down(fine)
        coarse = coarse * self.gate(coarse)
        merged = fine + functional.interpolate(coarse, scale_factor=2, mode="nearest")
        smooth = functional.interpolate(coarse, paddle.shape(fine)[2:], mode="bilinear")
        return [self.head(paddle.concat([merged, smooth], axis=1))]


class Encoder(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(20, 8, padding_idx=0)
        self.layer = nn.TransformerEncoderLayer(8, 2, 12, activation="gelu")

    def forward(self, x: paddle.Tensor) -> list[paddle.Tensor]:
        mask = ((x == 0).astype("float32") * -1e4).unsqueeze([1, 2])
        return [self.layer(self.words(x), mask)]


def main() -> None:
    paddle.seed(0)
    random = np.random.default_rng(0)
    release = paddle.__version__[:3]
    suffix = {"2.6": "", "3.0": "-v1", "3.1": "-v2", "3.3": "-v4"}[release]
    images = random.uniform(-1, 1, (3, 3, 8, 12)).astype("float32")
    export(f"segmenter{suffix}", Segmenter(), [None, 3, None, None], images, ["mask"])
    if release in ("2.6", "3.3"):
        export(f"encoder{suffix}", Encoder(), [None, None], random.integers(0, 20, (3, 5)), ["states"])


if __name__ == "__main__":
    main()
