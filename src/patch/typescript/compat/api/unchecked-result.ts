/**
 * Keeps the typing of SDK 1.x, where a request handler could return any object.
 * It does nothing at run time. Remove it wherever the handler compiles without it.
 */
export function uncheckedResult<Request, Context>(
  handler: (request: Request, context: Context) => unknown,
): (request: Request, context: Context) => never {
  return handler as (request: Request, context: Context) => never;
}
