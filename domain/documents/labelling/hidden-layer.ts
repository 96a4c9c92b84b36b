import type { Feature } from "./head.ts";
import { addScaled, dot } from "./vectors.ts";

/**
 * A layer of rectified units between the encoder and the head that finds names. It lets that head weigh a word's state
 * against its neighbours', which a linear head cannot. `mean` and `scale` standardise the states.
 */
export type HiddenLayer = Readonly<{ mean: Float32Array; scale: Float32Array; units: Float32Array }>;

/** The standardised states of a word, the one before and the one after. */
export type Neighbourhood = readonly (Float32Array | undefined)[];

export const UNITS = 64;
const NEIGHBOURHOOD_WEIGHTS = [1, 0.5, 0.5];
/** Relative to the rate at which the head learns. */
const RATE = 2;

/** The name of the feature that holds the units' activations. */
export const HIDDEN = "hidden";

export function randomLayer(states: readonly Float32Array[], random: () => number): HiddenLayer {
  const width = states[0]?.length ?? 0;
  const [mean, squares] = [new Float32Array(width), new Float32Array(width)];
  for (const state of states) {
    addScaled(mean, state, 1 / states.length);
    addScaled(
      squares,
      state.map((value) => value * value),
      1 / states.length,
    );
  }
  // A standardised state has a length of about 1.
  const scale = squares.map((square, at) => (width * (square - (mean[at] ?? 0) ** 2) + 1e-6) ** -0.5);
  const units = Float32Array.from(
    { length: UNITS * NEIGHBOURHOOD_WEIGHTS.length * width },
    () => 1.7 * (random() - 0.5),
  );
  return { mean, scale, units };
}

export const standardised = (state: Float32Array, { mean, scale }: HiddenLayer): Float32Array =>
  state.map((value, at) => (value - (mean[at] ?? 0)) * (scale[at] ?? 0));

/** Calls back with each state that is present, its weight, and where a unit's weights for it begin. */
function eachInput(
  inputs: Neighbourhood,
  unit: number,
  use: (state: Float32Array, weight: number, at: number) => void,
) {
  for (const [place, weight] of NEIGHBOURHOOD_WEIGHTS.entries()) {
    const state = inputs[place];
    if (state) use(state, weight, (unit * NEIGHBOURHOOD_WEIGHTS.length + place) * state.length);
  }
}

/** Training leaves out a share of the units at random, so that the head relies on none. */
export function activations({ units }: HiddenLayer, inputs: Neighbourhood, dropout = 0, random = () => 1): Feature {
  const vector = new Float32Array(UNITS).map((_, unit) => {
    if (random() < dropout) return 0;
    let sum = 0;
    eachInput(inputs, unit, (state, weight, at) => {
      sum += weight * dot(state, units, at);
    });
    return Math.max(0, sum) / (1 - dropout);
  });
  return { name: HIDDEN, vector, weight: 1 };
}

/** One step of backpropagation. `steps` says how the head would like each activation to change. */
export function adjust({ units }: HiddenLayer, inputs: Neighbourhood, active: Float32Array, steps: Float32Array): void {
  for (const [unit, step] of steps.entries()) {
    if (active[unit]) eachInput(inputs, unit, (state, weight, at) => addScaled(units, state, RATE * step * weight, at));
  }
}
