"""Times the review desk's pages, over HTTP from a `grade review` of its own."""

import re
import signal
import subprocess
import time

import requests


def time_desk(command: list, variables: dict[str, str]) -> None:
    start = time.perf_counter()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            print(f"grade review, until it prints its link: {time.perf_counter() - start:.2f} s")
            _time_pages(link)
        finally:
            server.send_signal(signal.SIGINT)
            start = time.perf_counter()
            server.communicate()
    print(f"  bringing the reports up to date at the end: {time.perf_counter() - start:.2f} s")


def _time_pages(link: str) -> None:
    def timed(label: str, method: str, address: str, **options: object) -> requests.Response:
        start = time.perf_counter()
        reply = requests.request(method, requests.compat.urljoin(link, address), timeout=60, **options)
        reply.raise_for_status()
        print(f"  {label}: {time.perf_counter() - start:.3f} s, {len(reply.content) / 1000:.0f} kB")
        return reply

    first = timed("the first page", "GET", "")
    timed("the list of students", "GET", "students")
    page = timed("a question to mark", "GET", re.search(r'href="([^"]*/mark/[^"]*)', first.text)[1])
    form = {name: re.search(rf'name="{name}" value="(\w+)', page.text)[1] for name in ("records", "student")}
    form |= {"member": re.findall(r'name="member" value="([^"]+)', page.text), "score": "0", "comment": "No."}
    timed(f"a save for {len(form['member']) or 1} students, and the next page", "POST", page.url, data=form)
    timed("the history", "GET", "history")
