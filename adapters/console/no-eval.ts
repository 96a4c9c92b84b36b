import { z } from "zod";

// Zod would try to compile each schema with eval, and the content security policy reports even the attempt.
z.config({ jitless: true });
