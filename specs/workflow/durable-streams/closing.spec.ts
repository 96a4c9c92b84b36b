import { setTimeout as sleep } from "node:timers/promises";
import { served } from "../../http/support.ts";
import { gate } from "../../support/scratch.ts";

test.each(["embedded", "remote"])(
  "closing the %s mesh lets a consumer acknowledge its current item",
  async (variant) => {
    const host = await served({ database: "unused" });
    const mesh = variant === "remote" ? await host.connect() : host.mesh;
    const orders = mesh.durableStream("default/shop", "orders");
    await Promise.all([orders.append("tea"), orders.append("rice")]);
    const begun = gate();
    orders.consume(async () => {
      begun.open();
      await sleep(100);
    });
    await begun.opened;
    await mesh.close();
    await host.restart();
    expect(await host.mesh.durableStream("default/shop", "orders").status()).toMatchObject({ checkpoint: 1 });
  },
);
