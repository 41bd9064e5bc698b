export async function fetchBytes(url: URL | string): Promise<ArrayBuffer | Uint8Array<ArrayBuffer>> {
  const response = await fetch(url)
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${response.url}`)
  return response.arrayBuffer()
}
