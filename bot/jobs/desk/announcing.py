"""Shows an incident to staff, and sends what they say of it to everyone who pressed Me too."""

from dataclasses import dataclass

from bot.jobs.desk.incidents import Bulletin, Incident, Incidents
from bot.jobs.desk.staff import Staff
from bot.jobs.notices import Notices
from bot.queue.jobs import Jobs
from bot.slack import blocks
from bot.slack.buttons import press
from bot.slack.identity import People
from bot.slack.posts import Post
from bot.slack.words import Languages, Words

ANNOUNCE = "announce"


@dataclass(frozen=True)
class Announcing:
    incidents: Incidents
    staff: Staff
    people: People
    languages: Languages
    notices: Notices
    jobs: Jobs

    async def announce_due(self) -> None:
        for id in await self.incidents.agenda.due():
            await self.jobs.remind(ANNOUNCE, id)

    async def announce(self, id: str) -> None:
        due = await self.incidents.redis.zscore(self.incidents.agenda.key, id)
        if incident := await self.incidents.get(id):
            if await self.staff.reachable():
                await self.staff.show(_card(incident, self.staff.words))
            for user, told_until in incident.followers.items():
                for bulletin in incident.said:
                    if bulletin.at > told_until:
                        await self._tell(user, incident, bulletin)
        await self.incidents.agenda.done(id, due)

    async def _tell(self, user: str, incident: Incident, bulletin: Bulletin) -> None:
        person = await self.people.get(user)
        words = self.languages.words(person.caller.locale)
        heading = words("incident.resolved" if bulletin.resolves else "incident.update")
        body = [blocks.header(incident.title), *blocks.sections(f"{heading}\n{bulletin.message}")]
        if person.standing == "admitted":
            text = f"{incident.title}. {heading} {bulletin.message}"
            await self.notices.send(user, incident.id, Post(bulletin.key, text, body), text)
        await self.incidents.told(incident.id, user, bulletin.at)


def _card(incident: Incident, words: Words) -> Post:
    state = words(f"incident.{'over' if incident.resolved else 'open'}", count=len(incident.followers))
    buttons = blocks.actions(*(press(words, action, incident.id) for action in ("update_incident", "resolve_incident")))
    body = [blocks.header(incident.title), blocks.context(state), *blocks.sections(incident.message)]
    return Post(incident.id, incident.title, body if incident.resolved else [*body, buttons])
