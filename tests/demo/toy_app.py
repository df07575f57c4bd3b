"""A small Bolt app in the bot's place, with a Home tab and a form. `app.heard` is all that reaches it."""

from slack_bolt.async_app import AsyncApp

from bot.slack.blocks import actions, button, header, plain

HOME = {"type": "home", "blocks": [header("Your tickets"), actions(button("New ticket", "open", "-", "primary"))]}
TITLE = {"block_id": "title", "label": plain("Title"), "element": {"type": "plain_text_input"}}
DETAILS = {"block_id": "details", "label": plain("Details"), "element": {"type": "plain_text_input", "multiline": True}}
FORM = {
    "type": "modal",
    "callback_id": "ticket",
    "title": plain("Open a ticket"),
    "submit": plain("Send"),
    "blocks": [{"type": "input", **TITLE}, {"type": "input", "optional": True, **DETAILS}],
}


def toy_app(client):
    app = AsyncApp(client=client, process_before_response=True)
    app.heard = []

    @app.use
    async def listen(body, next):
        app.heard.append(body)
        await next()

    @app.event("app_home_opened")
    async def publish(event):
        if event["tab"] == "home":
            await client.views_publish(user_id=event["user"], view=HOME)

    @app.event("message")
    @app.event("agent_session_stopped")
    async def ignore():
        pass

    @app.action("open")
    async def open_form(ack, body):
        await client.views_open(trigger_id=body["trigger_id"], view=FORM)
        await ack()

    @app.view("ticket")
    async def check(ack, body, view):
        title, details = (view["state"]["values"][id]["unnamed"]["value"] for id in ("title", "details"))
        if len(title) < 5:
            return await ack(response_action="errors", errors={"title": "Say a little more."})
        await client.chat_postMessage(channel=body["user"]["id"], text=f"Got {title}: {details}")
        await ack()

    return app
