import "./no-eval.ts";
import { render } from "preact";
import { connect } from "./connection.ts";
import { ErrorScreen } from "./error-screen.tsx";
import { Shell } from "./shell.tsx";
import { Loading } from "./ui/states.tsx";

const showError = (error: unknown) => render(<ErrorScreen error={error} />, document.body);

render(<Loading />, document.body);
connect().then((me) => render(<Shell me={me} onError={showError} />, document.body), showError);
