"""Simulates the sample paper's measurements and draws its figures."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

FIGURES = Path(__file__).with_name("figures")
DEGREES = np.arange(5, 65, 5)
ANGLES = np.radians(DEGREES)
RANDOM = np.random.default_rng(1)


def small_angle_period(length: float) -> float:
    return float(2 * np.pi * np.sqrt(length / 9.81))


def measured(length: float) -> np.ndarray:
    """The exact period, by the arithmetic-geometric mean, with 2 ms of timing noise."""
    a, b = np.ones_like(ANGLES), np.cos(ANGLES / 2)
    for _ in range(6):
        a, b = (a + b) / 2, np.sqrt(a * b)
    return small_angle_period(length) / a + RANDOM.normal(0, 0.002, len(ANGLES))


def save(name: str, x: str, y: str) -> None:
    plt.xlabel(x)
    plt.ylabel(y)
    plt.legend()
    plt.savefig(FIGURES / name, dpi=110, bbox_inches="tight")
    plt.clf()


def main() -> None:
    plt.figure(figsize=(4, 3))
    periods, constant = measured(1), small_angle_period(1)
    plt.plot(DEGREES, periods, "o", label="measured")
    plt.axhline(constant, linestyle="--", color="grey", label="small-angle law")
    save("period.pdf", "amplitude (degrees)", "period (s)")

    excess = periods / constant - 1
    slope = excess @ ANGLES**2 / np.sum(ANGLES**4)
    plt.plot(ANGLES**2, excess, "o", label="measured")
    plt.plot(ANGLES**2, slope * ANGLES**2, label=f"line of slope {slope:.3f}")
    save("excess.png", "amplitude squared (rad²)", "relative excess")

    for name, length in (("short", 0.5), ("long", 2.0)):
        predicted = small_angle_period(length) * (1 + slope * ANGLES**2)
        periods = measured(length)
        plt.plot(DEGREES, periods, "o", label=f"measured, {length} m")
        plt.plot(DEGREES, predicted, label="predicted")
        save(f"{name}.png", "amplitude (degrees)", "period (s)")
        print(name, f"worst error {np.abs(periods / predicted - 1).max():.2%}")
    print(f"slope {slope:.4f}, excess at 60 degrees {excess[-1]:.1%}")


if __name__ == "__main__":
    main()
