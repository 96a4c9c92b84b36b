import { openMesh } from "heddle";
import { filter, firstValueFrom } from "rxjs";

// Crashes in the middle of two responses, one of which has just been cancelled.
const respond = (round) => new Promise(() => round.write("Half an ans"));
const mesh = await openMesh({ responders: { default: { respond } } });
for (const id of ["continued", "cancelled"]) {
  const path = await mesh.threads.start("default/topic", "Question", { id });
  await firstValueFrom(mesh.threads.changes$(path).pipe(filter(({ messages }) => messages[1].text !== "")));
}
await mesh.threads.cancel("default/topic/_Thread/cancelled");
process.kill(process.pid, "SIGKILL");
