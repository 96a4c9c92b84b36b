import { connectMesh, type Me, type RemoteMesh } from "../client/index.ts";

/** No page is drawn before `connect` has set it. */
export let mesh: RemoteMesh;

/** As the user of the browser's session. */
export async function connect(): Promise<Me> {
  mesh = await connectMesh({ url: location.origin });
  return mesh.whoami();
}
