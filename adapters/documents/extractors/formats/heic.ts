import decode from "heic-decode";
import sharp, { type Sharp } from "sharp";
import { DAMAGED, enforce, Unreadable } from "../unreadable.ts";

/** The library's types leave out the size of a picture, and the call that frees its memory. */
type Pictures = (Awaited<ReturnType<typeof decode.all>>[number] & { width: number; height: number })[] & {
  dispose(): void;
};

/** The libvips that sharp ships has no decoder for HEVC. The picture comes out upright. */
export async function decodeHeic(buffer: Buffer): Promise<Sharp> {
  const pictures = (await decode.all({ buffer })) as Pictures;
  try {
    const [first] = pictures;
    if (!first) throw new Unreadable("failed", DAMAGED);
    enforce("pixels", first.width * first.height);
    const { data, width, height } = await first.decode();
    return sharp(data, { raw: { width, height, channels: 4 } });
  } finally {
    pictures.dispose();
  }
}
