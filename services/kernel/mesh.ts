/** Everything that one identity can do with a host. Each module adds its own members. */
// biome-ignore lint/suspicious/noEmptyInterface: modules extend it.
export interface Mesh {}

/** The public members of a class. Without private members, other objects can implement the type too. */
export type Surface<Class> = { readonly [Key in keyof Class]: Class[Key] };
