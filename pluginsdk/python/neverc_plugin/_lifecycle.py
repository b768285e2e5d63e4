"""A plugin object's hooks and states, as the host's lifecycle callbacks."""

from __future__ import annotations

from neverc_plugin._callables import check_signature, refuse_result, refuse_unused_decorators

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from neverc_plugin.objects import Context

# Each hook, and the level of the state that it sees.
HOOKS = {
    "on_process_begin": "process",
    "register": "process",
    "on_session_begin": "session",
    "on_task_begin": "task",
    "on_task_end": "task",
    "on_session_end": "session",
    "on_destroy": "process",
}
_SYNONYMS = (("start", "begin"), ("finish", "end"), ("stop", "end"), ("process_end", "destroy"))

running: dict[str, Lifecycle] = {}


def intended_hook(name: str, missing: list[str]) -> str | None:
    """The hook among the missing ones that a method's name is a slip for."""
    plain = name.lower()
    for word, ours in _SYNONYMS:
        plain = plain.replace(word, ours)
    letters = plain.replace("_", "").removeprefix("on")
    for hook in missing:
        wanted = hook.replace("_", "").removeprefix("on")
        # One letter missing, extra, changed or moved.
        mine, theirs = ({w[:i] + w[i + 1 :] for i in range(len(w) + 1)} for w in (letters, wanted))
        if mine & theirs and (name.lower().startswith("on") or hook != "on_destroy"):
            return hook
    return None


class Lifecycle:
    def __init__(self, instance: object) -> None:
        self.instance = instance
        # By level, or for a task by its number.
        self.states: dict[str | int, object] = {}
        self.level = "process"

    def state_key(self, context: Context) -> str | int:
        return context.task_id or self.level

    def run(self, name: str, context: Context) -> None:
        if HOOKS[name] != "task":
            self.level = HOOKS[name]
        hook = getattr(self.instance, name, None)
        try:
            result = hook(context) if hook else None
        finally:
            if name == "on_task_end":
                self.states.pop(context.task_id, None)
        if result is not None and not name.endswith("_begin"):
            refuse_result(hook, result)
        if result is not None:
            self.states[self.state_key(context)] = result
        refuse_unused_decorators()

    def callbacks(self) -> dict[str, Callable[[Context], None]]:
        names = [name for name in HOOKS if hasattr(self.instance, name)]
        for name in names:
            check_signature(getattr(self.instance, name), ["ctx"])
        if "on_task_begin" in names:
            names.append("on_task_end")
        return {name: self._callback(name) for name in names}

    def _callback(self, name: str) -> Callable[[Context], None]:
        return lambda context: self.run(name, context)
