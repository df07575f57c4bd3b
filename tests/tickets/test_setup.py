"""Settings that cannot work are named before anything is called."""

import pytest

from bot.errors import SetupError
from bot.settings import load_settings
from bot.wiring.desk import open_desk

RT = {"ticket_system": "rt", "rt_url": "http://127.0.0.1:1", "rt_token": "t", "rt_queue": "IT"}


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"ticket_system": "jira"}, "JIRA_URL, JIRA_PROJECT, JIRA_REQUEST_TYPE_ID, JIRA_CLIENT_ID, .*JIRA_API_URL"),
        ({"ticket_system": "jira", "jira_api_token": "SECRET"}, "JIRA_REQUEST_TYPE_ID, JIRA_EMAIL to be set"),
        ({"ticket_system": "zendesk"}, "ZENDESK_URL, ZENDESK_CLIENT_ID, ZENDESK_CLIENT_SECRET"),
        ({"ticket_system": "servicenow"}, "SERVICENOW_URL, SERVICENOW_CLIENT_ID, SERVICENOW_CLIENT_SECRET"),
        ({"ticket_system": "rt"}, "RT_URL, RT_TOKEN, RT_QUEUE"),
        ({"jira_project": 'IT" OR SECRET'}, "JIRA_PROJECT: "),
        ({"servicenow_final_states": "7^SECRET"}, "SERVICENOW_FINAL_STATES: must be numbers"),
        ({"ticket_close_fields": "[1]"}, "TICKET_CLOSE_FIELDS: "),
        ({"ticket_accounts": "SECRET@example.com"}, "TICKET_ACCOUNTS: must be ADDRESS=ACCOUNT"),
        ({**RT, "ticket_accounts": "a@example.com=SECRET"}, "TICKET_ACCOUNTS holds something that is no account"),
    ],
)
async def test_a_missing_or_wrong_setting_is_named(settings, told):
    with pytest.raises(SetupError, match=told) as raised:
        async with open_desk(load_settings(_env_file=None, **settings), redis=None):
            pass
    assert "SECRET" not in str(raised.value).replace("_SECRET", "")
