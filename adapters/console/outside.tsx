import { messageOf } from "../../domain/kernel/errors.ts";
import { UnauthenticatedError } from "../client/index.ts";
import { Page } from "./ui/page.tsx";

const Reload = () => (
  <button type="button" onClick={() => location.reload()}>
    Try again
  </button>
);

const SignedOut = ({ signIn }: Readonly<{ signIn: string | undefined }>) => (
  <Page title="You are signed out">
    {signIn && (
      <a class="button primary" href={signIn}>
        Sign in with your organisation
      </a>
    )}
    <p>
      Whoever runs this host can make you a one-time link, with <code>heddle login USER</code>.
    </p>
  </Page>
);

/** In place of the console, when there is no session or no host. */
export const Outside = ({ error }: Readonly<{ error: unknown }>) => (
  <main class="outside card">
    <img src="/icon.svg" alt="Heddle" width="40" height="40" />
    {error instanceof UnauthenticatedError ? (
      <SignedOut signIn={error.signIn} />
    ) : (
      <Page title="The console cannot reach Heddle">
        <p>{messageOf(error)}</p>
        <Reload />
      </Page>
    )}
  </main>
);
