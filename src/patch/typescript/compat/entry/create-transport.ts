import type { Transport, WebStandardStreamableHTTPServerTransportOptions } from "@modelcontextprotocol/server";
import { modernSettings } from "./modern-handler.js";

/** Like `new Kind(options)`; its Host and Origin checks and its reply format cover 2026-07-28 requests too. */
export function createTransport<T extends Transport>(
  Kind: new (options?: WebStandardStreamableHTTPServerTransportOptions) => T,
  options: WebStandardStreamableHTTPServerTransportOptions = {},
): T {
  const { allowedHosts = [], allowedOrigins = [], enableJsonResponse, maxRequestBodySize } = options;
  const forbid = (message: string): Response =>
    new Response(JSON.stringify({ jsonrpc: "2.0", error: { code: -32000, message }, id: null }), {
      status: 403,
      headers: { "Content-Type": "application/json" },
    });
  const refuse = ({ headers }: Request): Response | undefined => {
    if (!options.enableDnsRebindingProtection) return undefined;
    const host = headers.get("host") ?? "";
    const origin = headers.get("origin");
    if (allowedHosts.length > 0 && !allowedHosts.includes(host)) return forbid(`Invalid Host header: ${host}`);
    if (allowedOrigins.length > 0 && origin && !allowedOrigins.includes(origin)) {
      return forbid(`Invalid Origin header: ${origin}`);
    }
    return undefined;
  };
  const transport = new Kind(options);
  modernSettings.set(transport, {
    options: {
      // The empty logger spares a warning about this mode on every request.
      ...(enableJsonResponse && { responseMode: "json", logger: {} }),
      ...(maxRequestBodySize && { maxRequestBodySize }),
    },
    refuse,
    hasSession: options.sessionIdGenerator !== undefined,
    another: () => createTransport(Kind, options),
  });
  return transport;
}
