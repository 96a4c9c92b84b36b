import { HeddleError } from "../../../domain/kernel/errors.ts";

/** SQLSTATE classes and codes for corrupt or missing files, and for tables or schemas that have vanished. */
const DAMAGE = /^(XX|58P01|42P01|3F000)/;

export const databaseError = (message: string, sqlState: string | undefined): HeddleError =>
  DAMAGE.test(sqlState ?? "")
    ? new HeddleError("Damaged", `The read models are damaged: ${message}`, { cause: { message, sqlState } })
    : new HeddleError("Unavailable", `The read models' database failed: ${message}`, { cause: { message, sqlState } });
