/** Stands in for the runtime's class, and greets the client with the subprotocol that it asked for. */
class Socket {
  onopen = () => {};
  onclose = () => {};
  onmessage = (_: { data: string }) => {};

  constructor(
    _: URL,
    private protocol: string,
  ) {
    setTimeout(() => this.onopen());
  }

  send(text: string) {
    const { id, params } = JSON.parse(text);
    if (id === undefined) return;
    const result = { ...params, capabilities: {}, serverInfo: { name: this.protocol, version: "1" } };
    setTimeout(() => this.onmessage({ data: JSON.stringify({ jsonrpc: "2.0", id, result }) }));
  }

  close() {
    this.onclose();
  }
}

Object.assign(globalThis, { WebSocket: Socket });
