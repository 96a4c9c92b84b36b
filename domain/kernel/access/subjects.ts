import { ADMIN_PARTITION } from "../path.ts";

// A subject is what a grant names: an identity, a group by its path, or one of the two crowds.

/** Every user who is signed in. */
export const PUBLIC = "Public";
/** Everyone, signed in or not. It is also the identity of a visitor. */
export const ANONYMOUS = "Anonymous";

/** Whoever runs the host, or has the data folder in hand. */
export const OWNER_ID = "owner";
/** Heddle's own housekeeping. No caller can act as it. */
export const SYSTEM_ID = "system";

const SERVICE_PREFIX = "service:";
export const serviceId = (name: string): string => `${SERVICE_PREFIX}${name}`;
export const isService = (id: string): boolean => id.startsWith(SERVICE_PREFIX);
export const INGEST_SERVICE = serviceId("ingest");

/** These exist without a node. */
export const BUILT_IN_IDENTITIES: readonly string[] = [OWNER_ID, INGEST_SERVICE];

export const isGroup = (subject: string): boolean => subject.includes("/");

export const identityPath = (id: string): string => `${ADMIN_PARTITION}/_Identity/${id}`;

// Groups and roles belong to a partition. Kept in Admin, they would let a global admin join his way into data.
export const groupPath = (partition: string, name: string): string => `${partition}/_Group/${name}`;
export const rolePath = (partition: string, name: string): string => `${partition}/_Role/${name}`;

export const grantPath = (scope: string, subject: string): string =>
  `${scope}/_Access/${subject.replaceAll("%", "%25").replaceAll("/", "%2F")}_Access`;

export const policyPath = (scope: string): string => `${scope}/_Policy`;
