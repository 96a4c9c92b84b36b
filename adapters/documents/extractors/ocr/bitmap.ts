import sharp, { type Sharp } from "sharp";

/** One grey byte for each pixel, row by row. */
export type Bitmap = Readonly<{ pixels: Buffer; width: number; height: number }>;

/** A little over an A4 page at 400 dpi. More pixels make OCR slower and no better. */
export const ocrPixelsMax = 16_000_000;

// The pool already has a process for each core, and no picture is processed twice.
sharp.concurrency(1);
sharp.cache(false);

export async function toBitmap(image: Sharp): Promise<Bitmap> {
  const { data, info } = await image
    .flatten({ background: "white" })
    .greyscale()
    .raw({ depth: "uchar" })
    .toBuffer({ resolveWithObject: true });
  return { pixels: data, width: info.width, height: info.height };
}

export const edit = ({ pixels, width, height }: Bitmap): Sharp =>
  sharp(pixels, { raw: { width, height, channels: 1 } });

/** PGM is a header before the raw pixels, so nothing is compressed only to be expanded again. */
export const toPgm = ({ pixels, width, height }: Bitmap): Buffer =>
  Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]);
