import { detailsSchema } from "../node/node.ts";
import { type Field, isNumeric, type Test } from "./query.ts";

const STATES: readonly string[] = detailsSchema.shape.state.unwrap().options;

const isWholeTime = (value: string): boolean => /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/i.test(value);

/** If no node could pass this test on a built-in field, describes the values that the field does hold. */
export function expectedValueOf(field: Field, test: Test): string | undefined {
  if (test.is === "empty" || test.is === "prefix" || test.is === "suffix" || test.is === "infix") return undefined;
  const { is, value } = test;
  if (field === "state" && is === "=" && !STATES.some((state) => state.toLowerCase() === value.toLowerCase())) {
    return `one of ${STATES.join(", ")}`;
  }
  if ((field === "version" || field === "revision" || field === "order") && !isNumeric(value)) return "a number";
  if (
    (field === "createdAt" || field === "modifiedAt") &&
    !(is === "=" ? isWholeTime(value) : /^\d{4}(-|$)/.test(value))
  ) {
    return "an ISO time in UTC, so use a value such as >2027-03-01 or 2027-03-01*";
  }
  return undefined;
}
