import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module';

async function bootstrap() {
  const app = await NestFactory.create(AppModule, { logger: false });
  app.setGlobalPrefix('api');
  // Only this machine may connect.
  await app.listen(Number(process.env.PORT), '127.0.0.1');
}

void bootstrap();
