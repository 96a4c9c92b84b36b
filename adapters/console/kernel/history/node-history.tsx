import { useEffect, useRef } from "preact/hooks";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Paged } from "../../ui/paged.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Json } from "../../ui/values.tsx";
import { useAnswer } from "../../use-answer.ts";
import { shortened } from "../../words.ts";
import { EventEntry } from "./event-entry.tsx";

function State({ path }: Readonly<{ path: string }>) {
  const { params, hrefWith } = useRoute();
  const { revision } = params;
  const state = useAnswer(
    async () => (revision ? mesh.audit.stateAt(path, { revision: Number(revision) }) : mesh.node(path).get()),
    [path, revision],
    revision ? [] : { node: path },
  );
  // On a narrow screen, the state is below the events, so scroll to it.
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (revision && state.status === "ready") box.current?.scrollIntoView({ block: "nearest" });
  }, [revision, state.status]);
  return (
    <div ref={box}>
      <Card
        title={revision ? `State at revision ${revision}` : "State now"}
        aside={revision && <a href={hrefWith({ revision: undefined })}>Show the current state</a>}
      >
        <Loaded answer={state}>
          {(node) => (node ? <Json value={node.content} /> : <p class="quiet">There is no node at this point.</p>)}
        </Loaded>
      </Card>
    </div>
  );
}

export function NodeHistory({ path }: Readonly<{ path: string }>) {
  const { after } = useRoute().params;
  const events = useAnswer(() => mesh.audit.changes(path, { after, limit: PAGE_ITEMS }), [path, after], { node: path });
  return (
    <Page title="History" lead={shortened(path)} back={{ href: hrefOf("history"), label: "All nodes" }}>
      <Paged answer={events} empty={<Empty title="No later events" />}>
        {(items) => (
          <div class="columns even sticky">
            <Card title="Events">
              <ol class="timeline">
                {items.map((entry) => (
                  <EventEntry key={entry.revision} entry={entry} />
                ))}
              </ol>
            </Card>
            <State path={path} />
          </div>
        )}
      </Paged>
    </Page>
  );
}
