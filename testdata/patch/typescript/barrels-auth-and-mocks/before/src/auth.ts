import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import type { AuthInfo } from "./sdk.js";

async function verifyAccessToken(): Promise<AuthInfo> {
  throw new InvalidTokenError("Nobody gets in");
}

export const guard = requireBearerAuth({ verifier: { verifyAccessToken } });
