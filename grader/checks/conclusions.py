"""Multiple-choice answers. Only the private key can mark them."""

import re
from string import ascii_lowercase

from grader.checks.marks import CheckContext, Mark, failed_to_run
from grader.course.checks import Conclusion
from grader.sandbox.messages import Failure, ReadVariable


def chosen_letter(text: str, check: Conclusion) -> str | None:
    """From "b", "(B)", "b. The option's words", or those words alone."""
    options = dict(zip(ascii_lowercase, check.options, strict=False))

    def words(sentence: str) -> list[str]:
        return re.findall(r"\w+", sentence.casefold())

    given = words(text)
    for letter, option in options.items():
        if given in ([letter], ["option", letter], words(option), [letter, *words(option)]):
            return letter
    return None


def conclusion(check: Conclusion, context: CheckContext) -> Mark:
    reply = context.conversation.ask(ReadVariable(name=check.name))
    if reply.failure or not (reply.text or "").strip():
        return failed_to_run(
            reply.failure or Failure(kind="missing", message=f"{check.name} is not answered yet."),
            reply.location,
        )
    letter = chosen_letter(reply.text or "", check)
    if letter is None:
        last = ascii_lowercase[len(check.options) - 1]
        message = (
            f'{check.name} is {(reply.text or "")[:40]!r}. It should be one letter from "a" to "{last}".'
        )
        return Mark("failed", message, location=reply.location)
    right = context.task.exercise.answers.get(check.name)
    if right is None:
        return Mark("deferred", "Answered, marked later.", value=letter)
    chosen, wanted = (f"({each}) {check.options[ascii_lowercase.index(each)]}" for each in (letter, right))
    if letter == right:
        return Mark("passed", value=chosen, target=wanted, explanation=check.why)
    message = f"The answer to {check.name} is not ({letter})."
    return Mark(
        "failed",
        message,
        mistake=f"{check.name}: chose {chosen}",
        value=chosen,
        target=wanted,
        explanation=check.why,
        location=reply.location,
    )
