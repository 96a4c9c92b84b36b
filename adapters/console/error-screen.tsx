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
      The person who runs this host can create a one-time sign-in link for you with <code>heddle login USER</code>.
    </p>
  </Page>
);

/** Shown instead of the console when there is no session, or the host cannot be reached. */
export const ErrorScreen = ({ error }: Readonly<{ error: unknown }>) => (
  <main class="error-screen card">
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
