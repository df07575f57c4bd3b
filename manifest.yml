# Create the app at https://api.slack.com/apps with "From a manifest". docs/slack.md explains each scope.
display_information:
  name: Deskhand
  description: Your IT service desk. Ask a question, or work on your tickets.
  background_color: "#1f4e5f"
features:
  bot_user:
    display_name: Deskhand
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  # Guests cannot use an app that has this. docs/slack.md says what to leave out for them.
  agent_view:
    agent_description: Answers IT questions from the company's articles, and works your tickets.
    suggested_prompts:
      - title: VPN trouble
        message: My VPN won't connect
      - title: My tickets
        message: Show my tickets
      - title: Is something down?
        message: Are there any outages right now?
      - title: Talk to a person
        message: I want to talk to a person
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - assistant:write
      - channels:history
      - channels:read
      - chat:write
      - files:read
      - groups:history
      - groups:read
      - im:history
      - im:write
      - mpim:history
      - mpim:read
      - users:read
      - users:read.email
settings:
  event_subscriptions:
    bot_events:
      - agent_session_stopped
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
  org_deploy_enabled: false
  socket_mode_enabled: true
  token_rotation_enabled: false
