import type { JSONRPCMessage } from "@modelcontextprotocol/server";

/** Lets old clients resume a stream. Like the example in SDK 1.x, it never forgets an event. */
export class InMemoryEventStore {
  events: { id: string; streamId: string; message: JSONRPCMessage }[] = [];

  storeEvent(streamId: string, message: JSONRPCMessage): Promise<string> {
    const id = [streamId, this.events.length, Math.random().toString(36).slice(2)].join("_");
    this.events.push({ id, streamId, message });
    return Promise.resolve(id);
  }

  async replayEventsAfter(
    lastEventId: string,
    { send }: { send: (eventId: string, message: JSONRPCMessage) => Promise<void> },
  ): Promise<string> {
    const last = this.events.find(({ id }) => id === lastEventId);
    if (!last) return "";
    for (const { id, streamId, message } of this.events.slice(this.events.indexOf(last) + 1)) {
      if (streamId === last.streamId) await send(id, message);
    }
    return last.streamId;
  }
}
