import type { JSONRPCMessage } from "@modelcontextprotocol/server";

/** Lets old clients resume a stream. Like the example in SDK 1.x, it never forgets an event. */
export class InMemoryEventStore {
  events: { id: string; streamId: string; message: JSONRPCMessage }[] = [];

  async storeEvent(streamId: string, message: JSONRPCMessage): Promise<string> {
    const id = `${streamId}_${this.events.length}_${Math.random().toString(36).slice(2)}`;
    this.events.push({ id, streamId, message });
    return id;
  }

  async replayEventsAfter(
    lastEventId: string,
    { send }: { send: (eventId: string, message: JSONRPCMessage) => Promise<void> },
  ): Promise<string> {
    const position = this.events.findIndex(({ id }) => id === lastEventId);
    const last = this.events[position];
    if (!last) return "";
    for (const { id, streamId, message } of this.events.slice(position + 1)) {
      if (streamId === last.streamId) await send(id, message);
    }
    return last.streamId;
  }
}
