import { Module, Controller, UseGuards } from '@nestjs/common';
import { MCP_STRATEGY, McpHttpControllerFor, McpStrategy, StreamableHttpTransport } from '@rekog/mcp-nest';
import { APP_GUARD } from '@nestjs/core';
import { KeyGuard, TeamGuard } from './guards';
import { Prompts, Stock, Tools } from './tools';

const mcpTransport = new StreamableHttpTransport();
const mcpStrategy = new McpStrategy({
  name: 'greeter',
  version: '1.0.0',
  transports: [mcpTransport],
});

@Controller('mcp')
@UseGuards(KeyGuard)
class McpHttpController extends McpHttpControllerFor(mcpTransport) {}

@Module({
  controllers: [McpHttpController, Tools, Prompts],
  providers: [{ provide: MCP_STRATEGY, useValue: mcpStrategy }, Stock, { provide: APP_GUARD, useClass: TeamGuard }],
})
export class AppModule {}
