package dev.hearth.connect;

import dev.hearth.hooks.ConnectHook;
import dev.hearth.hooks.Handler;
import java.util.Map;

/** A bean that handles some of the request path's hooks. */
interface HookHandlers {
  Map<ConnectHook, Handler> handlers();
}
