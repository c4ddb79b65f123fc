"""Fits a network with one hidden layer, and rewrites it for the selector's own evaluator."""

import numpy as np
from scipy import special

from aget.extraction.main_content.network import UNITS_PER_ACTIVATION, Neuron

_NEURONS = 12
_STEPS = 2400
_BATCH = 256
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.5
_DROPOUT = 0.25
# Keeps a feature that is nearly constant from being blown up.
_SPREAD_FLOOR = 0.025


def fit_network(table: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, list[Neuron]]:
    """The bias and the neurons. Blocks are drawn by their weight, and the optimiser is AdamW."""
    random = np.random.default_rng(0)
    batches = random.choice(len(labels), (_STEPS, _BATCH), p=weights / weights.sum())
    sample = table[batches[: _STEPS // 10].ravel()]
    mean, spread = sample.mean(0), sample.std(0) + _SPREAD_FLOOR * np.maximum(sample.max(0), 1)
    slopes, gains = random.normal(0, 0.04, (len(mean), _NEURONS)), random.normal(0, 0.05, _NEURONS)
    biases, bias = np.zeros(_NEURONS), np.zeros(1)
    parameters = (slopes, biases, gains, bias)
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
    for step, rows in enumerate(batches):
        shown = random.random((_BATCH, len(mean))) > _DROPOUT
        inputs = (table[rows] - mean) * shown / (spread * (1 - _DROPOUT))
        hidden = np.maximum(inputs @ slopes + biases, 0)
        errors = (special.expit(hidden @ gains + bias) - labels[rows]) / _BATCH
        blame = np.outer(errors, gains) * (hidden > 0)
        gradients = (inputs.T @ blame, blame.sum(0), hidden.T @ errors, errors.sum())
        rate = _LEARNING_RATE * (1 - step / _STEPS)
        for values, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            values -= rate * (_WEIGHT_DECAY * values + first / (np.sqrt(second) + 1e-8))
    whole = np.rint(slopes.T / spread * UNITS_PER_ACTIVATION).astype(int)
    offsets = biases * UNITS_PER_ACTIVATION - whole @ mean
    return round(bias.item(), 4), [
        Neuron(round(offset), row.tolist(), float(f"{gain / UNITS_PER_ACTIVATION:.4g}"))
        for offset, row, gain in zip(offsets.tolist(), whole, gains, strict=True)
    ]
