import type { AuthInfo, ServerContext } from "@modelcontextprotocol/server";

type Current = ServerContext["mcpReq"];

/** The second argument of a handler as SDK 1.x shaped it. */
export interface FlatContext {
  signal: AbortSignal;
  requestId: Current["id"];
  _meta?: Current["_meta"];
  sendNotification: Current["notify"];
  sendRequest: Current["send"];
  sessionId?: string;
  authInfo?: AuthInfo;
  requestInfo?: { headers: Record<string, string | string[] | undefined>; url?: URL };
  closeSSEStream?: () => void;
  closeStandaloneSSEStream?: () => void;
}

/** Adds the names of SDK 1.x to a handler's context, for code that still reads them. */
export function flatContext(context: ServerContext): ServerContext & FlatContext;
export function flatContext(context: ServerContext | undefined): (ServerContext & FlatContext) | undefined;
export function flatContext(context: ServerContext | undefined): object | undefined {
  if (!context?.mcpReq) return context;
  const { mcpReq, http } = context;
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
    ...context,
  };
}
