"""The buttons under an answer."""

from bot.jobs.turns.scene import Scene
from bot.slack import blocks
from bot.slack.api import Json
from bot.slack.buttons import feedback, press


def offers(scene: Scene, *, tickets: bool) -> Json:
    """Ways on from here: a ticket, a person, and perhaps the tickets that they already have."""
    words = scene.words
    mine = [press(words, "my_tickets", scene.place)] if tickets else []
    return blocks.actions(
        *mine, press(words, "create_ticket", scene.conversation_id), press(words, "human", scene.place)
    )


def rating(scene: Scene) -> Json:
    return feedback(scene.words, f"{scene.batch.id} {scene.person.caller.id} {scene.conversation_id}")
