import { type ErrorCode, HeddleError, hasCode, messageOf } from "../../../domain/kernel/errors.ts";

const FAULTS: Readonly<Record<string, readonly [ErrorCode, string]>> = {
  EACCES: ["AccessDenied", "Permission is denied."],
  EPERM: ["AccessDenied", "Permission is denied."],
  EBUSY: ["AccessDenied", "Another program has locked it."],
  EAGAIN: ["AccessDenied", "Another program has locked it."],
  EIO: ["AccessDenied", "The disk cannot read it."],
  ENXIO: ["AccessDenied", "It is not an ordinary file."],
  ENAMETOOLONG: ["AccessDenied", "Its path is too long for this system."],
  ENOENT: ["NodeNotFound", "It has vanished, or is a broken link."],
  ENOTDIR: ["NodeNotFound", "Part of its path is a file, not a folder."],
  ELOOP: ["NodeNotFound", "It is a link that leads back to itself."],
};

/**
 * An error that is not known to be specific to one file or folder, such as running out of file handles, is
 * `Unavailable`.
 */
export function faultOf(error: unknown): HeddleError {
  if (error instanceof HeddleError) return error;
  const known = Object.entries(FAULTS).find(([code]) => hasCode(error, code))?.[1];
  return known ? new HeddleError(...known) : new HeddleError("Unavailable", messageOf(error));
}

/** For `catch`: says what was being tried, then why it failed. */
export const failing =
  (attempt: string) =>
  (error: unknown): never => {
    const { code, message } = faultOf(error);
    throw new HeddleError(code, `Cannot ${attempt}. ${message}`);
  };
