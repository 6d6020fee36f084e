/** Lets a handler return any object, as SDK 1.x did. It only changes a type. */
export function uncheckedResult<Message, Context>(handler: (request: Message, context: Context) => unknown): (request: Message, context: Context) => never {
  return handler as never;
}
