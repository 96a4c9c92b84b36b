import { ancestorsOf } from "../../domain/kernel/path.ts";
import type { Place } from "../../domain/kernel/query/query.ts";
import { anyOf, type Bind } from "./query-fields.ts";
import { json } from "./sql.ts";

/** Returns SQL that tests whether the caller may read the path in a column. */
export type Readable = (column: string) => string;

/** A range of the primary key: "0" is the character after "/". */
export const isBelow = (column: string, ancestor: string): string =>
  `${column} > ${ancestor} || '/' and ${column} < ${ancestor} || '0'`;

function below(anchor: string, reach: Place["below"], bind: Bind, readable: Readable): string {
  const parameter = anchor && `${bind(anchor)}::text`;
  const inside = anchor ? isBelow("node.path", parameter) : "true";
  if (reach === "descendants") return inside;
  const rest = anchor ? `substr(node.path, length(${parameter}) + 2)` : "node.path";
  if (reach === "children") return `${inside} and strpos(${rest}, '/') = 0`;
  // A node that the caller cannot read is treated as absent, so that it does not hide readable nodes below it.
  return `${inside} and not exists (
    select from heddle.nodes as between_
    where between_.path = any (array(
        select array_to_string(segments[1:depth], '/')
        from string_to_array(node.path, '/') as segments,
          generate_series(${ancestorsOf(anchor).length + (anchor ? 2 : 1)}, cardinality(segments) - 1) as depth))
      and ${readable("between_.path")})`;
}

export function placeSql({ anchors, self, ancestors, below: reach }: Place, bind: Bind, readable: Readable): string {
  const named = [...(self ? anchors : []), ...(ancestors ? anchors.flatMap(ancestorsOf) : [])];
  return anyOf([
    ...(named.length > 0
      ? [`node.path = any (array(select json_array_elements_text(${bind(json(named))}::json)))`]
      : []),
    ...(reach === "nothing" ? [] : anchors.map((anchor) => below(anchor, reach, bind, readable))),
  ]);
}
