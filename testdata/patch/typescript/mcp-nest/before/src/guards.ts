import { CanActivate, ExecutionContext, Injectable } from '@nestjs/common';

const header = (context: ExecutionContext, name: string) => context.switchToHttp().getRequest().headers[name];

@Injectable()
export class KeyGuard implements CanActivate {
  canActivate = (context: ExecutionContext) => header(context, 'authorization') === 'Bearer ann';
}

@Injectable()
export class TeamGuard implements CanActivate {
  canActivate = (context: ExecutionContext) => header(context, 'x-team') === 'a';
}
