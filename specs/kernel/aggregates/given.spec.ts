import { given } from "../../../adapters/kernel/testing/aggregate-spec.ts";
import { givenProcess, happened } from "../../../adapters/kernel/testing/process-spec.ts";
import { sendCommand } from "../../../adapters/sdk/index.ts";
import { Account, accountWith, transfersWith } from "./ledger.ts";

const funded = given(Account, { type: "Opened" }, { type: "Deposited", cents: 5 });
const sent = { type: "Sent", peer: "ben", cents: 2 };
const transfer = (cents: number) => funded.when({ type: "Transfer", peer: "ben", cents });

test("given passes when the outcome matches exactly", () => {
  expect(() => {
    transfer(2).thenEvents(sent).thenState({ isOpen: true, cents: 3 });
    transfer(6).thenRefused("InsufficientFunds");
    funded.when({ type: "Open" }).thenEvents();
  }).not.toThrow();
});

test.each([
  ["a different field", () => transfer(3).thenEvents(sent)],
  ["an unexpected event", () => transfer(2).thenEvents()],
  ["a missing event", () => transfer(2).thenEvents(sent, sent)],
  ["a different state", () => transfer(2).thenState({ isOpen: true, cents: 5 })],
  ["a refusal instead of no events", () => transfer(6).thenEvents()],
  ["a refusal instead of a state", () => transfer(6).thenState({ isOpen: true, cents: 5 })],
  ["a different refusal", () => transfer(6).thenRefused("NotOpen")],
  ["no refusal", () => transfer(2).thenRefused("InsufficientFunds")],
])("given fails on %s", (_, check) => {
  expect(check).toThrow(expect.objectContaining({ code: "ERR_ASSERTION" }));
});

test("an event of an earlier version goes through the upcasts", () => {
  const Upgraded = accountWith({ upcasts: { Deposited: [({ euros }) => ({ cents: euros * 100 })] } });
  const outcome = given(Upgraded, { type: "Opened" }, { type: "Deposited", $version: 1, euros: 2 }).when({
    type: "Open",
  });
  expect(() => outcome.thenState({ isOpen: true, cents: 200 })).not.toThrow();
});

test("givenProcess compares the effects, and those that follow a refusal", () => {
  const outcome = givenProcess(transfersWith()).when(happened(Account, "acme", "ana", sent));
  const receive = sendCommand(Account, "acme", "ben", { type: "Receive", cents: 2 });
  const refund = sendCommand(Account, "acme", "ana", { type: "Refund", cents: 2 });
  expect(() => outcome.thenEffects(receive).whenRefused("NotOpen").thenEffects(refund)).not.toThrow();
  for (const wrong of [[], [refund], [receive, receive]]) expect(() => outcome.thenEffects(...wrong)).toThrow();
});
