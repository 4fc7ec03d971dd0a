"""Redraw every picture."""

from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from docs.pictures import page, samplers
from tests.browser.workbench import launch_chromium
from tests.harness import Server

with TemporaryDirectory() as data, Server(data) as server, sync_playwright() as playwright:
    browser = launch_chromium(playwright)
    page.draw_example(browser, server)
    page.draw_tutorial(browser, server)
    samplers.draw(browser)
