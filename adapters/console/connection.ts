import { connectMesh, type Me, type RemoteMesh } from "../client/index.ts";

/** `connect` sets this before any page is rendered. */
export let mesh: RemoteMesh;

/** Connects as the user of the browser's session. */
export async function connect(): Promise<Me> {
  mesh = await connectMesh({ url: location.origin });
  return mesh.whoami();
}
