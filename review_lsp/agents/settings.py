"""The modes, models and thinking levels that a session offers, in either of ACP's two formats."""

from typing import Any, NamedTuple


class Setting(NamedTuple):
    values: dict[str, str]  # id → name
    method: str
    field: str  # the parameter that takes the value
    params: dict[str, str]

    def find(self, wanted: str) -> str | None:
        """The id of the value that `wanted` names: by its id, its name, or as a model without its provider."""
        if wanted in self.values:
            return wanted
        meant = [
            value
            for value, name in self.values.items()
            if wanted.casefold() in (value.casefold(), name.casefold(), value.casefold().rpartition("/")[2])
        ]
        return meant[0] if len(meant) == 1 else None


def offered(session: dict[str, Any]) -> dict[str, Setting]:
    """By category: `mode`, `model`, `thought_level`."""
    settings = {}
    if modes := session.get("modes"):
        values = {mode["id"]: mode["name"] for mode in modes["availableModes"]}
        settings["mode"] = Setting(values, "session/set_mode", "modeId", {})
    if models := session.get("models"):
        values = {model["modelId"]: model["name"] for model in models["availableModels"]}
        settings["model"] = Setting(values, "session/set_model", "modelId", {})
    for option in reversed(session.get("configOptions") or []):  # the first of a category is the main one
        choices = [choice for group in option.get("options", []) for choice in group.get("options", [group])]
        values = {choice["value"]: choice["name"] for choice in choices}
        category = option.get("category") or option["id"]
        settings[category] = Setting(values, "session/set_config_option", "value", {"configId": option["id"]})
    return settings
