type Route = (request: Request) => Promise<Response>;

/** Answers at one path only, however many others lead to the route. */
export function atPath(path: string, route: Route): Route {
  return async (request) => {
    if (new URL(request.url).pathname === path) return route(request);
    return new Response("Not found", { status: 404 });
  };
}
