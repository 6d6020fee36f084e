import { InvalidTokenError, requireBearerAuth, createOAuthMetadata } from "@modelcontextprotocol/server-legacy/auth";
import type { AuthInfo } from "./sdk.js";

async function verifyAccessToken(): Promise<AuthInfo> {
  throw new InvalidTokenError("Nobody gets in");
}

export const guard = requireBearerAuth({ verifier: { verifyAccessToken } });

class Provider {
  // Remove this once every redirect back to a client carries `iss` (RFC 9207).
  authorizationResponseIssParameterSupported = false;
  clientsStore = { getClient: () => undefined };
}

export const metadata = createOAuthMetadata({ provider: new Provider() as never, issuerUrl: new URL("https://gate.test") });
