import { Injectable } from '@nestjs/common';
import { Context, Prompt, Tool } from '@rekog/mcp-nest';
import { z } from 'zod';

@Injectable()
export class Stock {
  taken = 0;
}

@Injectable()
export class Tools {
  constructor(private readonly stock: Stock) {}

  @Tool({ name: 'take', description: 'Takes one', parameters: z.object({ name: z.string() }) })
  async take({ name }: { name: string }, context: Context) {
    if (name === 'rye') throw new Error('no rye left');
    await context.reportProgress({ progress: 1 });
    return { content: [{ type: 'text', text: `${name} ${++this.stock.taken}` }] };
  }
}

@Injectable()
export class Prompts {
  @Prompt({ name: 'greet', description: 'Greets', parameters: z.object({ name: z.string() }) })
  greet({ name }: { name: string }) {
    return { messages: [{ role: 'user', content: { type: 'text', text: `Greet ${name}` } }] };
  }
}
