from contextlib import asynccontextmanager

import pytest
from textual.app import App

from ludo_cli.screen import background


@pytest.fixture(autouse=True)
def quitting_stops_the_workers(monkeypatch):
    """As it does outside a test. Else a game would go on while its screen is taken apart."""

    @asynccontextmanager
    async def run_test(app, **options):
        async with original(app, **options) as pilot:
            yield pilot
            app.workers.cancel_all()
        for thread in list(background.running):
            thread.join()

    original = App.run_test
    monkeypatch.setattr(App, "run_test", run_test)
