import { ADMIN_PARTITION } from "../path.ts";

// A subject is whoever a grant names: an identity, a group's path, `Public` or `Anonymous`.

/** Every user who is signed in. */
export const PUBLIC = "Public";
/** Everyone, signed in or not. It is also the identity of a visitor. */
export const ANONYMOUS = "Anonymous";

/** The identity of whoever runs the host or has access to its data folder. */
export const OWNER_ID = "owner";
/** The identity of Heddle's background work. No caller can act as it. */
export const SYSTEM_ID = "system";

const SERVICE_PREFIX = "service:";
export const serviceId = (name: string): string => `${SERVICE_PREFIX}${name}`;
/** Whether an id belongs to a service identity, such as `service:ingest`, and not to a user. */
export const isService = (id: string): boolean => id.startsWith(SERVICE_PREFIX);
export const INGEST_SERVICE = serviceId("ingest");

/** These identities exist without a node. */
export const BUILT_IN_IDENTITIES: readonly string[] = [OWNER_ID, INGEST_SERVICE];

export const isGroup = (subject: string): boolean => subject.includes("/");

export const identityPath = (id: string): string => `${ADMIN_PARTITION}/_Identity/${id}`;

// Groups and roles belong to a partition. If they were in Admin, a global admin could join a group to reach data.
export const groupPath = (partition: string, name: string): string => `${partition}/_Group/${name}`;
export const rolePath = (partition: string, name: string): string => `${partition}/_Role/${name}`;

export const grantPath = (scope: string, subject: string): string =>
  `${scope}/_Access/${subject.replaceAll("%", "%25").replaceAll("/", "%2F")}_Access`;

export const policyPath = (scope: string): string => `${scope}/_Policy`;
