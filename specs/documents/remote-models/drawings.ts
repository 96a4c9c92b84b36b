import sharp from "sharp";

const jpegOf = (shapes: string) =>
  sharp(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="320" height="320">${shapes}</svg>`))
    .flatten({ background: "#bcd8f0" })
    .withExif({ IFD0: { Artist: "Ottokar Wuzzleworth" } })
    .jpeg()
    .toBuffer();

const lamp = (colour: string, index: number) => `<circle cx="160" cy="${68 + 62 * index}" r="25" fill="${colour}"/>`;

export const trafficLight = () =>
  jpegOf(`<rect x="152" y="220" width="16" height="100" fill="#555"/>
    <rect x="120" y="28" width="80" height="204" rx="14" fill="#1c1c1c"/>${["#e21", "#fb0", "#1b4"].map(lamp).join("")}`);

export const blankPage = () => jpegOf("");
