import type { SubscribeRequest, Transport, UnsubscribeRequest } from "@modelcontextprotocol/server";

interface ListenMessage {
  id?: unknown;
  method?: string;
  params?: { requestId?: unknown; notifications?: { resourceSubscriptions?: unknown } };
}

let subscribe: ((request: SubscribeRequest) => unknown) | undefined;
let unsubscribe: ((request: UnsubscribeRequest) => unknown) | undefined;

/** Notes the handler of `resources/subscribe`, for `relaySubscriptions`. */
export function onSubscribe<Result>(handler: (request: SubscribeRequest) => Result): typeof handler {
  subscribe = handler;
  return handler;
}

/** Notes the handler of `resources/unsubscribe`, for `relaySubscriptions`. */
export function onUnsubscribe<Result>(handler: (request: UnsubscribeRequest) => Result): typeof handler {
  unsubscribe = handler;
  return handler;
}

/**
 * A 2026-07-28 client names its resources in `subscriptions/listen`, and cancels that request when
 * it is done. This runs the two handlers at those moments, so that the server sends it their updates.
 */
export function relaySubscriptions<T extends Transport>(transport: T): T {
  const streams = new Map<unknown, string[]>();
  const isUnheard = (uri: string): boolean => !Array.from(streams.values()).some((uris) => uris.includes(uri));
  const run = (call: () => unknown): void => {
    new Promise((resolve) => {
      resolve(call());
    }).catch((error: unknown) => transport.onerror?.(error as Error));
  };
  const observe = transport.onmessage;
  transport.onmessage = (message, extra) => {
    observe?.(message, extra);
    const { id, method, params } = message as ListenMessage;
    const wanted = params?.notifications?.resourceSubscriptions;
    if (method === "subscriptions/listen" && Array.isArray(wanted)) {
      const uris = wanted.map(String);
      for (const uri of uris.filter(isUnheard)) {
        run(() => subscribe?.({ method: "resources/subscribe", params: { uri } }));
      }
      streams.set(id, uris);
    } else if (method === "notifications/cancelled") {
      const uris = streams.get(params?.requestId) ?? [];
      streams.delete(params?.requestId);
      for (const uri of uris.filter(isUnheard)) {
        run(() => unsubscribe?.({ method: "resources/unsubscribe", params: { uri } }));
      }
    }
  };
  return transport;
}
