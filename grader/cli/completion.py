"""Completes exercise ids in a shell."""

import click
from click.shell_completion import CompletionItem

from grader.errors import UserError


def complete_id(context: click.Context, _parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from grader.course.course import Course

    try:
        ids = Course.find(context.params.get("course_folder")).ids
    except UserError:
        return []
    last = typed.rpartition(",")[2]
    # What was typed keeps its letter case, or some shells would drop the suggestion.
    endings = [name[len(last) :] for name in ids if name.casefold().startswith(last.casefold())]
    return [CompletionItem(typed + ending) for ending in endings]


def complete_id_or_path(
    context: click.Context, parameter: click.Parameter, typed: str
) -> list[CompletionItem]:
    return complete_id(context, parameter, typed) or [CompletionItem(typed, type="file")]
