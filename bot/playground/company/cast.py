"""Who works at the made-up company, where they talk, and what they are prompted to try."""

import secrets

from bot.playground.actor import Actor, NotPossible
from bot.playground.server import StandIn
from bot.playground.workspace import Channel, Workspace

NAME = "Larkspur"
IT_STAFF = "C0ITSTAFF"
APPROVERS = "C0APPROVERS"

_PEOPLE = (
    ("Alice", "Employee", "en-US", "Europe/London"),
    ("Bob", "Employee, approver", "en-US", "America/New_York"),
    ("Mei", "Employee, 中文", "zh-CN", "Asia/Shanghai"),
    ("Ivan", "IT agent", "en-US", "Europe/London"),
)
_PROMPTS = {
    "en-US": ("My VPN keeps dropping", "How do I get a visitor on the Wi-Fi?", "I forgot my password", "My tickets"),
    "zh-CN": ("VPN 连不上怎么办？", "邮箱空间已满", "忘记密码了", "我的工单"),
}


class Company:
    def __init__(self) -> None:
        self.workspace = workspace = Workspace()
        workspace.users[workspace.bot_user_id].name = "Deskhand"
        self.slack = StandIn(workspace)
        # Any web page can send a request to loopback, so the tokens must not be ones that it could know.
        self.slack.bot_token, self.slack.app_token = f"xoxb-{secrets.token_hex()}", f"xapp-{secrets.token_hex()}"
        self.people: list[Actor] = []
        self.roles: dict[str, str] = {}
        for name, role, locale, tz in _PEOPLE:
            person = Actor(self.slack, workspace.add_user(name, id=f"U0{name.upper()}", locale=locale, tz=tz))
            self.people.append(person)
            self.roles[person.id] = role
            workspace.dm_with(person.user)  # Listed first, and there before anyone has written.
        bob, ivan = self.person("Bob").user, self.person("Ivan").user
        workspace.add_channel("it-help", [person.user for person in self.people], id="C0ITHELP")
        workspace.add_channel("it-staff", [ivan], id=IT_STAFF, private=True)
        workspace.add_channel("access-approvers", [bob, ivan], id=APPROVERS, private=True)

    def person(self, name: str) -> Actor:
        for person in self.people:
            if person.user.name.casefold() == name.casefold():
                return person
        raise NotPossible(f"The people here are {', '.join(person.user.name for person in self.people)}.")

    def prompts_for(self, person: Actor) -> tuple[str, ...]:
        """In Slack, they come from the app's manifest."""
        return _PROMPTS[person.user.locale]

    def channels_of(self, person: Actor) -> list[Channel]:
        return [channel for channel in self.workspace.channels.values() if person.id in channel.members]
