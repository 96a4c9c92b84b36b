import { InvalidArgumentError } from "commander";

export function positiveInteger(text) {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1 to 999999999.");
}
