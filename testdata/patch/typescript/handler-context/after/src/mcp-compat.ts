// Adapters for version 2 of the MCP SDK. Written by mcp-migrate, and yours to change.
import type { AuthInfo, ServerContext } from "@modelcontextprotocol/server";

type Current = ServerContext["mcpReq"];
export type IsomorphicHeaders = Record<string, string | string[] | undefined>;
export interface RequestInfo {
  headers: IsomorphicHeaders;
  url?: URL;
}

/** The second argument of a handler as SDK 1.x shaped it. */
export interface FlatContext {
  signal: AbortSignal;
  requestId: Current["id"];
  _meta?: Current["_meta"];
  sendNotification: Current["notify"];
  sendRequest: Current["send"];
  sessionId?: string;
  authInfo?: AuthInfo;
  requestInfo?: RequestInfo;
  closeSSEStream?: () => void;
  closeStandaloneSSEStream?: () => void;
}

/** Adds the names of SDK 1.x to a handler's context, for code that still reads them. */
export function flatContext<Context>(context: Context): Context extends object ? Context & FlatContext : Context {
  const current = context as unknown as ServerContext | undefined;
  if (!current?.mcpReq) return context as never;
  const { mcpReq, http } = current;
  const headers: Record<string, string> = {};
  http?.req?.headers.forEach((value, name) => (headers[name] = value));
  return {
    signal: mcpReq.signal,
    requestId: mcpReq.id,
    _meta: mcpReq._meta,
    sendNotification: mcpReq.notify,
    sendRequest: mcpReq.send,
    authInfo: http?.authInfo,
    requestInfo: http?.req && { headers, url: new URL(http.req.url) },
    closeSSEStream: http?.closeSSE,
    closeStandaloneSSEStream: http?.closeStandaloneSSE,
    ...current,
  } as never;
}

/** Gives a handler its context, which is the last argument, with the names of SDK 1.x. */
export function withFlatContext<Result>(handler: (...args: never[]) => Result): (...args: unknown[]) => Result {
  const call = handler as (...args: unknown[]) => Result;
  return (...args) => call(...args.slice(0, -1), flatContext(args[args.length - 1] as ServerContext));
}
