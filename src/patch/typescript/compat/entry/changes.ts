import { InMemoryServerEventBus } from "@modelcontextprotocol/server";

/** Reaches the 2026-07-28 clients that listen to this process over HTTP. */
export const changes = new InMemoryServerEventBus();
