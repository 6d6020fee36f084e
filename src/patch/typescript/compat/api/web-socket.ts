import { type JSONRPCMessage, type Transport, deserializeMessage } from "@modelcontextprotocol/client";

interface Socket {
  onopen: () => void;
  onclose: () => void;
  onerror: (event: { error?: Error }) => void;
  onmessage: (event: { data: string }) => void;
  send(text: string): void;
  close(): void;
}

/** Reaches a server over the runtime's own `WebSocket`, as SDK 1.x could. */
export class WebSocketClientTransport {
  onclose?: Transport["onclose"];
  onerror?: Transport["onerror"];
  onmessage?: Transport["onmessage"];
  socket?: Socket;
  url: URL;

  constructor(url: URL) {
    this.url = url;
  }

  start(): Promise<void> {
    return new Promise((resolve, reject) => {
      const runtime = globalThis as unknown as { WebSocket: new (url: URL, protocol: string) => Socket };
      const socket = new runtime.WebSocket(this.url, "mcp");
      this.socket = socket;
      socket.onopen = resolve;
      socket.onclose = () => this.onclose?.();
      socket.onerror = ({ error = new Error("WebSocket error") }) => {
        reject(error);
        this.onerror?.(error);
      };
      socket.onmessage = ({ data }) => {
        try {
          this.onmessage?.(deserializeMessage(data));
        } catch (error) {
          this.onerror?.(error as Error);
        }
      };
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    if (!this.socket) return Promise.reject(new Error("Not connected"));
    this.socket.send(JSON.stringify(message));
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.socket?.close();
    return Promise.resolve();
  }
}
