import { z } from "zod";

// Zod would try to compile each schema, and the page's security policy reports even the attempt.
z.config({ jitless: true });
