import { randomUUID } from "node:crypto";
import { until } from "../../support/scratch.ts";

/** Given a node's past events and its next event, returns the commands that a process manager sends for that event. */
export const reactionsOf =
  (manager, fold, path, created = { actor: "ana" }) =>
  (...history) => ({
    when(event) {
      const before = history.reduce((state, past) => fold.evolve(state, past), null);
      const transition = { path, revision: history.length, event, before, after: fold.evolve(before, event), created };
      return manager.reactions
        .filter((reaction) => reaction.fold === fold && reaction.eventTypes.includes(event.type))
        .flatMap((reaction) => reaction.react(transition));
    },
  });

/** New users with these roles in a new partition, so that tests can share a mesh. */
export async function team(mesh, roles) {
  const tag = randomUUID().slice(0, 8);
  const partition = `team-${tag}`;
  await mesh.access.createPartition(partition);
  const people = {};
  for (const [name, role] of Object.entries(roles)) {
    const id = `${name}-${tag}`;
    await mesh.access.createUser(id);
    if (role) await mesh.access.grant(partition, id, role);
    people[name] = Object.assign(mesh.as(id), { id });
  }
  return { partition, ...people };
}

export const inboxOf = async (person) => (await person.inbox.list()).items;

export const firstInInbox = (person) => until(async () => (await inboxOf(person))[0]);

export const inboxEmptied = (person) => until(async () => (await inboxOf(person)).length === 0);

export const parked = (job) =>
  until(async () => {
    const state = await job.get();
    return state.status === "parked" && (state.lacks || state.waits.length > 0) && state;
  });

export const codeOf = (promise) =>
  promise.then(
    () => "accepted",
    ({ code }) => code,
  );
