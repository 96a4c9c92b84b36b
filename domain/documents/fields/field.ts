import type { Box } from "../document/box.ts";
import type { Span } from "../document/labels.ts";
import { foldedText } from "../document/words.ts";
import type { Fact, FieldType } from "./definition.ts";

/** A normalised value: a date is `2027-03-05`, an amount `235.62` with an ISO 4217 currency, and an IBAN has no spaces. */
export type Value = Readonly<{ value: string; currency?: string | undefined }>;

/** Where a value stands in a document. Only formats with pages have a `page`, and only PDFs a `box`. */
export type Location = Readonly<{ span?: Span | undefined; page?: number | undefined; box?: Box | undefined }>;

/** The value of a field in one document. */
export type Field = Value &
  Location &
  Readonly<{
    type: FieldType;
    /** How strong the evidence is, from 0.5 to 1. It is 1 for a correction, and for an electronic invoice's data. */
    confidence: number;
  }>;

/** A field is stored whatever the document's type, so that correcting the type shows the right fields at once. */
export type StoredField = Field & Readonly<{ messageTypes?: readonly string[] | undefined }>;

/** What an electronic invoice states about itself. */
export type StatedFacts = Readonly<Partial<Record<Fact, Value>>>;

/** A value with its currency, as it is shown to a person. */
export const valueText = ({ value, currency }: Value): string => (currency ? `${value} ${currency}` : value);

/** Two values are the same if they differ only in case, accents, spaces and marks. */
export const keyOf = (value: string): string => foldedText(value).replaceAll(" ", "");

export const VALUE_LENGTH_MAX = 300;

/** The names under which ZUGFeRD, Factur-X and XRechnung embed their data in a PDF. */
export const INVOICE_DATA_NAME = /^(?:factur-x|zugferd-invoice|xrechnung)\.xml$/i;
