import "./no-eval.ts";
import { render } from "preact";
import { connect } from "./connection.ts";
import { Outside } from "./outside.tsx";
import { Shell } from "./shell.tsx";
import { Loading } from "./ui/states.tsx";

const leave = (error: unknown) => render(<Outside error={error} />, document.body);

render(<Loading />, document.body);
connect().then((me) => render(<Shell me={me} leave={leave} />, document.body), leave);
