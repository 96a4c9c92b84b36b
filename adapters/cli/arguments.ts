import { InvalidArgumentError } from "commander";
import { messageOf } from "../../domain/kernel/errors.ts";

export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

export const integer = (text: string): number => (/^-\d+$/.test(text) ? Number(text) : wholeNumber(text));

/** Parses a command's argument or option as a whole number above 0. Anything else is a usage error. */
export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`Give valid JSON, with double quotes around each string. ${messageOf(error)}`);
  }
}
