import type { Tones } from "../ui/values.tsx";

/** For the statuses of documents and of ingest runs. */
export const TONES: Tones = {
  good: ["done", "indexed"],
  busy: ["starting", "ingesting", "claimed", "extracted", "labelled", "chunked"],
  wait: ["needs-password"],
};
