import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module';
import { MCP_STRATEGY, type McpStrategy } from '@rekog/mcp-nest';

async function bootstrap() {
  const app = await NestFactory.create(AppModule, { logger: false });
  app.setGlobalPrefix('api');
  app.connectMicroservice({ strategy: app.get<McpStrategy>(MCP_STRATEGY) });
  await app.startAllMicroservices();
  // Only this machine may connect.
  await app.listen(Number(process.env.PORT), '127.0.0.1');
}

void bootstrap();
