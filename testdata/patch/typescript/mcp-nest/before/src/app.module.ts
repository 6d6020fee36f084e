import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { McpModule, McpTransportType } from '@rekog/mcp-nest';
import { KeyGuard, TeamGuard } from './guards';
import { Prompts, Stock, Tools } from './tools';

@Module({
  imports: [
    McpModule.forRoot({
      name: 'greeter',
      version: '1.0.0',
      transport: McpTransportType.STREAMABLE_HTTP,
      guards: [KeyGuard],
    }),
  ],
  providers: [Tools, Prompts, Stock, { provide: APP_GUARD, useClass: TeamGuard }],
})
export class AppModule {}
