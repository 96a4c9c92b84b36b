import type { Policy } from "../../../../domain/kernel/access/kinds.ts";
import { BUILT_IN_ROLES } from "../../../../domain/kernel/access/permissions.ts";
import type { ScopeRules } from "../../../../services/kernel/access/access-control.ts";
import { mesh } from "../../connection.ts";
import { PAGE_ITEMS } from "../../nodes.ts";
import { hrefOf, useRoute } from "../../route.ts";
import { Input, Select } from "../../ui/fields.tsx";
import { Action, type Entered, Filters, Form } from "../../ui/forms.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Pager, sliceOf } from "../../ui/paged.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Table } from "../../ui/table.tsx";
import { Facts, Status } from "../../ui/values.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";
import { inWords } from "../../words.ts";
import { Groups } from "./groups.tsx";

const PolicyFacts = ({ policy: { cap, breaksInheritance, publicRead } }: Readonly<{ policy: Policy }>) => (
  <Facts
    facts={{
      "Inherited roles": breaksInheritance ? "Do not apply" : "Apply",
      "Permissions limited to": cap && (cap.join(", ") || "None"),
      "Public read access": publicRead ? "On" : "Not set here",
    }}
  />
);

function Grants({ scope, rules: { grants, policy } }: Readonly<{ scope: string; rules: ScopeRules }>) {
  const all = grants
    .flatMap(({ subject, roles }) => Object.entries(roles).map(([role, standing]) => ({ subject, role, standing })))
    .filter(({ standing }) => standing !== "revoked");
  const { items, next } = sliceOf(all, useRoute().params.after, PAGE_ITEMS);
  const assign = ({ text }: Entered) =>
    mesh.access[text("effect") === "deny" ? "deny" : "grant"](scope, text("subject"), text("role"));
  return (
    <Card title="Grants and denials">
      <PolicyFacts policy={policy} />
      {items.length === 0 ? (
        <p class="quiet">There are none at this exact path.</p>
      ) : (
        <Table
          label="Roles"
          rows={items}
          keyOf={({ subject, role }) => `${subject} ${role}`}
          columns={{
            Who: ({ subject }) => subject,
            Role: ({ role }) => role,
            Effect: ({ standing }) => <Status is={standing} />,
            Actions: ({ subject, role, standing }) => (
              <Action
                label="Remove"
                subject={`${role} of ${subject}`}
                question={`Remove the ${standing === "denied" ? "denial" : "grant"} of ${role} for ${subject} at ${scope}?`}
                act={() => mesh.access.revoke(scope, subject, role)}
              />
            ),
          }}
        />
      )}
      <Pager next={next} />
      <Form isInline submit="Save" act={assign}>
        <Input label="User, service or group" name="subject" required />
        <Input label="Role" name="role" required suggestions={[...BUILT_IN_ROLES.keys()]} />
        <Select label="Effect" name="effect" options={["grant", "deny"]} titleOf={inWords} />
      </Form>
    </Card>
  );
}

export function GrantsPage() {
  const { scope = "" } = useRoute().params;
  const rules = useAnswer(() => mesh.access.rulesAt(scope), [scope]);
  const own = valueIn(useAnswer(() => mesh.access.permissions(scope), [scope]));
  return (
    <Page
      title={`Access to ${scope}`}
      lead={own && `Your permissions here: ${own.join(", ") || "none"}.`}
      back={{ href: hrefOf("access"), label: "Access" }}
    >
      <Filters label="Scope">
        <Input label="Partition, or a path in it" name="scope" required defaultValue={scope} />
        <button type="submit">Show</button>
      </Filters>
      <Loaded answer={rules}>
        {(value) => (
          <>
            <Grants scope={scope} rules={value} />
            {!scope.includes("/") && <Groups partition={scope} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
