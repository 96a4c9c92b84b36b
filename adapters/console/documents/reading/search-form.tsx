import type { LabelSet } from "../../../../domain/documents/labelling/taxonomy.ts";
import { mesh } from "../../connection.ts";
import { useRoute } from "../../route.ts";
import { Input } from "../../ui/fields.tsx";
import { Filters } from "../../ui/forms.tsx";
import { useAnswer, valueIn } from "../../use-answer.ts";

const PARTITIONS_SUGGESTED_MAX = 10;

/** Each partition has a taxonomy of its own, so these are only suggestions. */
async function readSuggestions(chosen: string | undefined) {
  const partitions = (await mesh.access.partitions()).map(({ name }) => name);
  const asked = chosen ? [chosen] : partitions.slice(0, PARTITIONS_SUGGESTED_MAX);
  const outcomes = await Promise.allSettled(asked.map((partition) => mesh.taxonomy.get({ partition })));
  const taxonomies = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  const namesIn = (set: LabelSet) => [...new Set(taxonomies.flatMap((one) => one[set].map(({ name }) => name)))].sort();
  return { partitions, roles: namesIn("roles"), types: namesIn("messageTypes") };
}

export function SearchForm() {
  const { params } = useRoute();
  const known = valueIn(useAnswer(() => readSuggestions(params.partition), [params.partition]));
  const field = (name: string) => ({ name, defaultValue: params[name] ?? "" });
  const hasFilters = Object.keys(params).some((name) => name !== "q" && name !== "after");
  return (
    <Filters label="Documents">
      <Input label="Search for" type="search" {...field("q")} />
      <button type="submit" class="primary">
        Search
      </button>
      <details class="wide" open={hasFilters}>
        <summary>Filters</summary>
        <div class="grid">
          <Input label="Person" {...field("person")} />
          <Input label="Role" suggestions={known?.roles} {...field("role")} />
          <Input label="Type" suggestions={known?.types} {...field("type")} />
          <Input label="Partition" suggestions={known?.partitions} {...field("partition")} />
          <Input label="File or folder" placeholder="mail/ or *.pdf" {...field("file")} />
          <Input label="Field" placeholder="total>100 or number=R-17" {...field("field")} />
          <Input label="Since" type="date" {...field("since")} />
          <Input label="Until" type="date" {...field("until")} />
        </div>
      </details>
    </Filters>
  );
}
