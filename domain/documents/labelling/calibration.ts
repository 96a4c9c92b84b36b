import type { Labels } from "../document/labels.ts";
import { rounded } from "./head.ts";

export const CALIBRATED = ["persons", "organisations", "addresses", "roles", "messageTypes"] as const;
export type Calibrated = (typeof CALIBRATED)[number];

/** A straight line from the log-odds of a head's confidence to the log-odds that the label is right. */
type Line = readonly [slope: number, intercept: number];

/** Heads are surer on their training examples than they should be on new text. This corrects their confidences. */
export type Calibration = Readonly<Partial<Record<Calibrated, Line>>>;

/** A label that the heads gave to a text that they were not trained on. */
export type Verdict = Readonly<{ of: Calibrated; confidence: number; isRight: boolean }>;

/** With fewer right or wrong labels than this, a line would be a guess. */
const VERDICTS_MIN = 8;
const NEWTON_STEPS = 30;

/** A rounded confidence may be exactly 1. */
const logOdds = (chance: number): number => Math.log((chance + 5e-4) / (1 - chance + 5e-4));
const along = ([slope, intercept]: Line, odds: number): number => 1 / (1 + Math.exp(-slope * odds - intercept));

/** Platt scaling, by Newton's method. The targets are pulled in from 0 and 1, so that the line is always finite. */
function fitLine(verdicts: readonly Verdict[]): Line | undefined {
  const right = verdicts.filter(({ isRight }) => isRight).length;
  const wrong = verdicts.length - right;
  if (Math.min(right, wrong) < VERDICTS_MIN) return undefined;
  let [slope, intercept] = [0, 0];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    let [bySlope, byIntercept, slopes, mixed, intercepts] = [0, 0, 1e-6, 0, 1e-6];
    for (const { confidence, isRight } of verdicts) {
      const odds = logOdds(confidence);
      const chance = along([slope, intercept], odds);
      const error = (isRight ? (right + 1) / (right + 2) : 1 / (wrong + 2)) - chance;
      const curvature = chance * (1 - chance);
      bySlope += error * odds;
      byIntercept += error;
      slopes += curvature * odds * odds;
      mixed += curvature * odds;
      intercepts += curvature;
    }
    const determinant = slopes * intercepts - mixed * mixed;
    slope += (intercepts * bySlope - mixed * byIntercept) / determinant;
    intercept += (slopes * byIntercept - mixed * bySlope) / determinant;
  }
  return slope > 0 ? [rounded(slope), rounded(intercept)] : undefined;
}

/** Has a line for each kind of label of which there are enough verdicts. */
export const calibrationFrom = (verdicts: readonly Verdict[]): Calibration =>
  Object.fromEntries(
    CALIBRATED.flatMap((of) => {
      const line = fitLine(verdicts.filter((verdict) => verdict.of === of));
      return line ? [[of, line]] : [];
    }),
  );

export function calibrate(labels: Omit<Labels, "model">, calibration: Calibration): Omit<Labels, "model"> {
  const corrected = (of: Calibrated, confidence: number) => {
    const line = calibration[of];
    return line ? rounded(along(line, logOdds(confidence))) : confidence;
  };
  const sure = <Label extends { confidence: number }>(of: Calibrated, label: Label): Label => ({
    ...label,
    confidence: corrected(of, label.confidence),
  });
  return {
    messageType: labels.messageType && sure("messageTypes", labels.messageType),
    persons: labels.persons.map((person) => ({
      ...sure("persons", person),
      roleConfidence: corrected("roles", person.roleConfidence),
    })),
    organisations: labels.organisations.map((organisation) => sure("organisations", organisation)),
    addresses: labels.addresses.map((address) => sure("addresses", address)),
  };
}
