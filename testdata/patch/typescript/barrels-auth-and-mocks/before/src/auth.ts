import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { createOAuthMetadata } from "@modelcontextprotocol/sdk/server/auth/router.js";
import type { AuthInfo } from "./sdk.js";

async function verifyAccessToken(): Promise<AuthInfo> {
  throw new InvalidTokenError("Nobody gets in");
}

export const guard = requireBearerAuth({ verifier: { verifyAccessToken } });

class Provider {
  clientsStore = { getClient: () => undefined };
}

export const metadata = createOAuthMetadata({ provider: new Provider() as never, issuerUrl: new URL("https://gate.test") });
