const MiB = 2 ** 20;

/** The most that one file may hold or use. Keep docs/formats.md in step. */
export const limits = {
  fileBytes: 256 * MiB,
  pages: 10_000,
  /** Pages that hang or kill the parser. The file is read again without each. */
  fatalPages: 3,
  pixels: 250_000_000,
  textCharacters: 20_000_000,
  archiveEntries: 10_000,
  expandedBytes: 512 * MiB,
  nestedFiles: 100_000,
  nestedBytes: 1024 * MiB,
  memoryBytes: 2048 * MiB,
  stallMs: 120_000,
} as const;

export const mebibytes = (bytes: number): string => `${Math.round(bytes / MiB).toLocaleString("en")} MiB`;

export const TOO_LARGE = `The file is larger than ${mebibytes(limits.fileBytes)}.`;
