export class Workshop {
  tool(name: string, description: string, finish: () => string): string {
    return `${description} ${name}${finish()}`;
  }
}
