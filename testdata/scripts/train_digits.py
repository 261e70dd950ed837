"""Trains the demo's digit classifier on noisy, shifted glyphs. Run it with Paddle 2.6."""

import numpy as np
import paddle
from export import export
from paddle import nn

# Five rows of three pixels for each digit.
GLYPHS = [
    "### #.# #.# #.# ###",
    ".#. ##. .#. .#. ###",
    "### ..# ### #.. ###",
    "### ..# .## ..# ###",
    "#.# #.# ### ..# ..#",
    "### #.. ### ..# ###",
    "### #.. ### #.# ###",
    "### ..# .#. .#. .#.",
    "### #.# ### #.# ###",
    "### #.# ### ..# ###",
]
HEIGHT, WIDTH = 8, 6
SHOWN = [3, 1, 4, 1, 5, 9, 2, 6]


def draw(digits: np.ndarray, random: np.random.Generator) -> np.ndarray:
    images = random.normal(0, 0.12, (len(digits), 1, HEIGHT, WIDTH))
    for image, digit in zip(images, digits, strict=True):
        glyph = np.array([[pixel == "#" for pixel in row] for row in GLYPHS[digit].split()])
        top, left = random.integers(0, 4, 2)
        image[0, top : top + 5, left : left + 3] += glyph
    return images.astype("float32")


def as_text(images: np.ndarray) -> str:
    def shade(value: float) -> str:
        return "#" if value > 0.5 else "." if value > 0.15 else " "

    lines = (" | ".join("".join(map(shade, image[0, y])) for image in images) for y in range(HEIGHT))
    return "".join(f"| {line} |\n" for line in lines)


class Classifier(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.scores = nn.Sequential(
            nn.Conv2D(1, 12, 3, padding=1, bias_attr=False),
            nn.BatchNorm2D(12),
            nn.Hardswish(),
            nn.Conv2D(12, 12, 3, padding=1, groups=12),
            nn.Conv2D(12, 24, 1),
            nn.ReLU(),
            nn.MaxPool2D(2),
            nn.Flatten(),
            nn.Linear(24 * HEIGHT * WIDTH // 4, 10),
        )

    def forward(self, x: paddle.Tensor) -> list[paddle.Tensor]:
        probabilities = nn.functional.softmax(self.scores(x))
        return [probabilities.argmax(axis=1), probabilities.max(axis=1)]


def main() -> None:
    paddle.seed(0)
    random = np.random.default_rng(0)
    model = Classifier()
    optimizer = paddle.optimizer.Adam(0.01, parameters=model.parameters())
    for _ in range(400):
        digits = random.integers(0, 10, 64)
        scores = model.scores(paddle.to_tensor(draw(digits, random)))
        nn.functional.cross_entropy(scores, paddle.to_tensor(digits)).backward()
        optimizer.step()
        optimizer.clear_grad()
    images = draw(np.array(SHOWN), random)
    folder = export("digits", model, [None, 1, HEIGHT, WIDTH], images, ["digit", "confidence"])
    (folder / "x.txt").write_text(as_text(images))


if __name__ == "__main__":
    main()
