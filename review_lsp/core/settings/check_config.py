"""The `[check]` table of the configuration."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, structs

Preset = Literal["economical", "balanced", "deep"]


class CheckConfig(Struct, frozen=True, forbid_unknown_fields=True):
    agent: str | None = None
    preset: Preset = "balanced"
    instructions: str = ""  # added to every rubric
    built_in: bool = False  # run the built-in rubric beside the criteria too
    model: str | None = None  # for criteria that name none; None is the agent's own choice
    effort: str | None = None
    resolver_model: str | None = None
    partitioner_model: str | None = None
    judge_model: str | None = None
    allowed_tools: tuple[str, ...] = ()  # what a criterion's `tools` may ask for
    concurrency: Annotated[int, Meta(ge=1, le=32)] = 5
    task_seconds: Annotated[float, Meta(gt=0)] = 900
    cache_days: Annotated[float, Meta(ge=0)] = 30
    cache_megabytes: Annotated[float, Meta(ge=0)] = 50


def from_repository(user: CheckConfig, repository: CheckConfig) -> CheckConfig:
    """The user's settings, with what the repository may say: how to review, never who runs or with which tools."""
    default = CheckConfig()
    chosen = {
        name: getattr(repository, name)
        for name in ("preset", "built_in", "model", "effort", "resolver_model", "partitioner_model", "judge_model")
        if getattr(repository, name) != getattr(default, name)
    }
    instructions = "\n\n".join(text for text in (user.instructions, repository.instructions) if text)
    return structs.replace(user, instructions=instructions, **chosen)
