import type { Client } from "@modelcontextprotocol/client"

export async function mark(client: Client, other?: Client): Promise<unknown> {
  const { resources } = await client.listResources()
  ;(resources[0] as Record<string, unknown>).seen = true
  const read = await other?.readResource({ uri: resources[0].uri })
  return (read?.contents[0] as Record<string, unknown> | undefined)?.text
}
