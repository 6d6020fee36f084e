import type { Transport, WebStandardStreamableHTTPServerTransportOptions } from "@modelcontextprotocol/server";
import { modernSettings } from "./modern-handler.js";

interface HostChecks {
  enableDnsRebindingProtection?: boolean | undefined;
  allowedHosts?: string[] | undefined;
  allowedOrigins?: string[] | undefined;
}

/** Like `new Kind(options)`, with the options in force for new clients too. */
export function createTransport<T extends Transport>(Kind: new (options?: WebStandardStreamableHTTPServerTransportOptions) => T, options: WebStandardStreamableHTTPServerTransportOptions = {}): T {
  const checks: HostChecks = options;
  const { allowedHosts = [], allowedOrigins = [] } = checks;
  const { enableJsonResponse, maxRequestBodySize } = options;
  const forbid = (message: string): Response => {
    const body = { jsonrpc: "2.0", error: { code: -32000, message }, id: null };
    const headers = { "Content-Type": "application/json" };
    return new Response(JSON.stringify(body), { status: 403, headers });
  };
  const refuse = ({ headers }: Request): Response | undefined => {
    if (!checks.enableDnsRebindingProtection) return undefined;
    const host = headers.get("host") ?? "";
    const origin = headers.get("origin");
    if (allowedHosts.length > 0 && !allowedHosts.includes(host)) {
      return forbid(`Invalid Host header: ${host}`);
    }
    if (!origin || allowedOrigins.length === 0) return undefined;
    if (allowedOrigins.includes(origin)) return undefined;
    return forbid(`Invalid Origin header: ${origin}`);
  };
  const transport = new Kind(options);
  modernSettings.set(transport, {
    options: {
      // The empty logger spares a warning about this mode on every request.
      ...(enableJsonResponse && { responseMode: "json", logger: {} }),
      ...(enableJsonResponse === false && { responseMode: "sse" }),
      ...(maxRequestBodySize && { maxRequestBodySize }),
    },
    refuse,
    hasSession: options.sessionIdGenerator !== undefined,
    another: () => createTransport(Kind, options),
  });
  return transport;
}
