// Acknowledges the first item, and hangs on the second until it is killed.
import { openMesh } from "../../../dist/adapters/sdk/index.js";

const mesh = await openMesh();
mesh.durableStream("default/shop", "orders").consume(({ sequence }) => {
  if (sequence === 2) return new Promise(() => process.stderr.write("holding"));
});
