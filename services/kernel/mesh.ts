/** Everything that one identity can do with a host. Each module adds its own members. */
// biome-ignore lint/suspicious/noEmptyInterface: modules extend it.
export interface Mesh {}

/** A class without its private members, which would make it a type that nothing else can have. */
export type Surface<Class> = { readonly [Key in keyof Class]: Class[Key] };
