import { InvalidTokenError, requireBearerAuth } from "@modelcontextprotocol/server-legacy/auth";
import type { AuthInfo } from "./sdk.js";

async function verifyAccessToken(): Promise<AuthInfo> {
  throw new InvalidTokenError("Nobody gets in");
}

export const guard = requireBearerAuth({ verifier: { verifyAccessToken } });
