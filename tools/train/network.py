"""A small fully convolutional network, with its gradients. Tensors are channels last."""

from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# Each score judges one WINDOW x WINDOW square, and neighbouring squares are STRIDE apart.
# include/ingot/vision/pyramid.hpp decodes the scores with the same two numbers.
WINDOW = 24
STRIDE = 4
# Pictures hold brightness from 0 to 1; the first layer sees it multiplied by this.
INPUT_GAIN = 8.0


class Layer(Protocol):
    def forward(self, values: Floats) -> Floats:
        """Computes the layer, and remembers what `backward` needs."""

    def backward(self, gradient: Floats) -> Floats:
        """Turns the gradient of the latest output into the gradient of its input."""


class Parameter:
    """Trained numbers, with their gradient and the state of the AdamW optimiser."""

    def __init__(self, value: Floats, decay: float) -> None:
        self.value = value
        self.gradient = np.zeros_like(value)
        self._decay = decay
        self._mean = np.zeros_like(value)
        self._square = np.zeros_like(value)

    def update(self, rate: float) -> None:
        self._mean += 0.1 * (self.gradient - self._mean)
        self._square += 0.01 * (self.gradient**2 - self._square)
        direction = self._mean / (np.sqrt(self._square) + 1e-8)
        self.value -= rate * (direction + self._decay * self.value)


class Conv:
    """An unpadded convolution. Weights are [row, column, input channel, output channel]."""

    def __init__(self, size: int, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        deviation = np.sqrt(2 / (size * size * inputs))
        weights = rng.normal(0, deviation, (size, size, inputs, outputs))
        self.weights = Parameter(weights.astype(np.float32), decay=0.1)
        self.bias = Parameter(np.zeros(outputs, np.float32), decay=0)

    def forward(self, values: Floats) -> Floats:
        size, _, inputs, outputs = self.weights.value.shape
        patches = sliding_window_view(values, (1, size, size, inputs))
        self._input_shape = values.shape
        self._patches = patches.reshape(-1, size * size * inputs)
        result = self._patches @ self.weights.value.reshape(-1, outputs)
        result += self.bias.value
        return result.reshape(*patches.shape[:3], outputs)

    def find_parameter_gradients(self, gradient: Floats) -> None:
        flat = gradient.reshape(-1, gradient.shape[-1])
        self.weights.gradient = (self._patches.T @ flat).reshape(self.weights.value.shape)
        self.bias.gradient = np.einsum("pc->c", flat)

    def backward(self, gradient: Floats) -> Floats:
        self.find_parameter_gradients(gradient)
        batch, height, width, outputs = gradient.shape
        flat = gradient.reshape(-1, outputs)
        result = np.zeros(self._input_shape, np.float32)
        for row, column in np.ndindex(self.weights.value.shape[:2]):
            share = (flat @ self.weights.value[row, column].T).reshape(batch, height, width, -1)
            result[:, row : row + height, column : column + width] += share
        return result


class Relu:
    def forward(self, values: Floats) -> Floats:
        self._active = values > 0
        return values * self._active

    def backward(self, gradient: Floats) -> Floats:
        return gradient * self._active


class MaxPool:
    """The largest of each 2 x 2 block. Height and width must be even."""

    def forward(self, values: Floats) -> Floats:
        batch, height, width, channels = values.shape
        self._input_shape = values.shape
        self._blocks = values.reshape(batch, height // 2, 2, width // 2, 2, channels)
        rows = np.maximum(self._blocks[:, :, 0], self._blocks[:, :, 1])
        self._largest: Floats = np.maximum(rows[:, :, :, 0], rows[:, :, :, 1])
        return self._largest

    def backward(self, gradient: Floats) -> Floats:
        winners = self._blocks == self._largest[:, :, None, :, None]
        shares: Floats = winners * gradient[:, :, None, :, None]
        return shares.reshape(self._input_shape)


class Network:
    def __init__(self, rng: np.random.Generator) -> None:
        self.first = Conv(5, 1, 16, rng)
        self.rest: list[Layer] = [
            Relu(),
            MaxPool(),
            Conv(3, 16, 32, rng),
            Relu(),
            MaxPool(),
            Conv(4, 32, 32, rng),
            Relu(),
            Conv(1, 32, 1, rng),
        ]
        self._ignore_brightness()

    def logits(self, pictures: Floats) -> Floats:
        """Maps [picture, row, column] of brightness to the log-odds that each window is a face."""
        values = self.first.forward(pictures[..., None] * np.float32(INPUT_GAIN))
        for layer in self.rest:
            values = layer.forward(values)
        return values[..., 0]

    def learn(self, windows: Floats, labels: Floats, rate: float) -> float:
        """Takes one step down the cross-entropy, and returns its value before the step."""
        logits = self.logits(windows).ravel()
        error = 0.5 + 0.5 * np.tanh(logits / 2) - labels
        gradient = (error / len(labels)).astype(np.float32).reshape(-1, 1, 1, 1)
        for layer in reversed(self.rest):
            gradient = layer.backward(gradient)
        self.first.find_parameter_gradients(gradient)
        for layer in [self.first, *self.rest]:
            if isinstance(layer, Conv):
                layer.weights.update(rate)
                layer.bias.update(rate)
        self._ignore_brightness()
        return float(np.mean(np.logaddexp(0, logits) - labels * logits))

    def _ignore_brightness(self) -> None:
        """Filters that sum to zero see contrast only, which 100 faces are too few to teach."""
        weights = self.first.weights.value
        weights -= weights.mean(axis=(0, 1), keepdims=True)
