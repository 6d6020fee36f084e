import type { Client } from "@modelcontextprotocol/sdk/client/index.js"

export async function mark(client: Client, other?: Client): Promise<unknown> {
  const { resources } = await client.listResources()
  resources[0].seen = true
  const read = await other?.readResource({ uri: resources[0].uri })
  return read?.contents[0].text
}
