import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Me } from "../client/index.ts";

export const MeContext = createContext<Me>({ id: "", name: "", isGlobalAdmin: false });

export const useMe = (): Me => useContext(MeContext);
