"""A stand-in for Canvas and its file storage on 127.0.0.1, written from Canvas's documentation and source."""

import itertools
import math
import re
import threading
from datetime import datetime

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import make_server

TOKEN = "7~synthetic-token"
DUE = "2020-02-01T23:59:00Z"
ASSIGNMENT = "/api/v1/courses/12/assignments/345"
PAGE = 2  # far fewer than are asked for


class CanvasSite:
    def __init__(self):
        self.assignment = {"id": 345, "name": "Homework 2", "points_possible": 20, "published": True}
        self.assignment |= {"due_at": DUE, "lock_at": "2020-03-01T00:00:00Z", "has_overrides": False}
        self.overrides, self.submissions, self.files = [], {}, {}
        self.deducts = None  # None for a course that has no late policy at all
        # Each is a method, a pattern for the path, and a reply or a function that gives one. It is used once.
        self.faults = []
        self.requests, self.storage_requests, self.skipped_users = [], [], set()
        self._ids = itertools.count(880001)
        self._servers = [
            make_server("127.0.0.1", 0, app, threaded=True) for app in (self._site(), self._storage())
        ]
        self.site, self.storage = (f"http://127.0.0.1:{server.port}" for server in self._servers)
        self.address = f"{self.site}/courses/12/assignments/345"
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        for server in self._servers:
            server.shutdown()

    def enrol(self, user, group=None, **fields):
        names = {"name": f"Student {user}", "sortable_name": f"{user}, Student", "login_id": f"s{user:02}"}
        self.submissions[user] = {
            "user_id": user,
            "user": {"id": user, **names},
            "group": {"id": group, "name": group and f"Team {group}"},
            "submitted_at": None,
            "score": None,
            "late": False,
            "seconds_late": 99999,
            "cached_due_date": DUE,
            "submission_history": [],
            "submission_comments": [],
        } | fields

    def hand_in(self, user, files, at="2020-02-01T12:00:00Z", **fields):
        if user not in self.submissions:
            self.enrol(user)
        own = self.submissions[user]
        late = (datetime.fromisoformat(at) - datetime.fromisoformat(own["cached_due_date"])).total_seconds()
        attempt = {"attempt": len(own["submission_history"]) + 1, "submitted_at": at}
        attempt["attachments"] = [self._store(name, text.encode()) for name, text in files.items()]
        for member in self._team(user):
            member["submission_history"].append(attempt)
            member |= attempt | {"late": late > 0, "seconds_late": max(late, 0)} | fields
            member["grade_matches_current_submission"] = member["score"] is None

    def scores(self):
        return {user: own["score"] for user, own in self.submissions.items() if own["score"] is not None}

    def reports(self, user):
        comments = self.submissions[user]["submission_comments"]
        return [
            (file["display_name"], self.files[file["id"]][1]) for c in comments for file in c["attachments"]
        ]

    def _team(self, user):
        group = self.submissions[user]["group"]["id"]
        return [
            own
            for id, own in self.submissions.items()
            if id == user or (group and own["group"]["id"] == group)
        ]

    def _store(self, name, content):
        id = next(self._ids)
        record = {
            "id": id,
            "display_name": name,
            "size": len(content),
            "url": f"{self.site}/files/{id}?verifier=v",
        }
        self.files[id] = record, content
        return record

    def _site(self):
        app = Flask("canvas")

        @app.before_request
        def admit():
            self.requests.append((request.method, request.path))
            if request.headers.get("Authorization") != f"Bearer {TOKEN}":
                return (
                    jsonify(errors=[{"message": "Invalid access token."}]),
                    401,
                    {"WWW-Authenticate": "Bearer"},
                )
            for fault in self.faults:
                if fault[0] == request.method and re.search(fault[1], request.path):
                    self.faults.remove(fault)
                    return fault[2]() if callable(fault[2]) else fault[2]
            return None

        app.add_url_rule(ASSIGNMENT, "assignment", lambda: self.assignment)
        app.add_url_rule(f"{ASSIGNMENT}/overrides", "overrides", lambda: self.overrides)
        app.add_url_rule("/files/<int:id>", "file", lambda id: redirect(f"{self.storage}/{id}"))
        app.add_url_rule("/api/v1/files/<int:id>/create_success", "finish", lambda id: self.files[id][0])
        app.add_url_rule(f"{ASSIGNMENT}/submissions/<int:user>", "comment", self.comment, methods=["PUT"])

        @app.get("/api/v1/courses/12/late_policy")
        def late_policy():
            return (
                abort(404)
                if self.deducts is None
                else {"late_policy": {"late_submission_deduction_enabled": self.deducts}}
            )

        @app.get(f"{ASSIGNMENT}/submissions")
        def listing():
            start, include = request.args.get("start", 0, int), request.args.getlist("include[]")
            extras = {"user", "group", "submission_history", "submission_comments"} - set(include)
            everyone = [
                {k: v for k, v in own.items() if k not in extras}
                for _, own in sorted(self.submissions.items())
            ]
            query = "".join(f"&include[]={name}" for name in include)
            link = f'<{self.site}{request.path}?start={start + PAGE}{query}>; rel="next"'
            return everyone[start : start + PAGE], {"link": link} if everyone[start + PAGE :] else {}

        @app.post(f"{ASSIGNMENT}/submissions/update_grades")
        def update_grades():
            self._job = {int(re.search(r"\d+", key)[0]): float(grade) for key, grade in request.form.items()}
            return {"id": 9, "workflow_state": "queued"}

        @app.get("/api/v1/progress/9")
        def progress():
            for user in self._job.keys() - self.skipped_users:
                for own in self._team(user):
                    days = math.ceil(own["seconds_late"] / 86400) * own["late"]
                    off = days * 0.1 * self.assignment["points_possible"] if self.deducts else None
                    own |= {"score": self._job[user] - (off or 0), "points_deducted": off}
                    own["grade_matches_current_submission"] = True
            skipped = self._job.keys() & self.skipped_users
            return {
                "id": 9,
                "workflow_state": "failed" if skipped else "completed",
                "message": f"Skipped {skipped}",
            }

        @app.post(f"{ASSIGNMENT}/submissions/<int:user>/comments/files")
        def start_upload(user):
            return {"upload_url": f"{self.storage}/upload", "upload_params": {"key": request.form["name"]}}

        return app

    def comment(self, user):
        files = [self.files[int(id)][0] for id in request.form.getlist("comment[file_ids][]")]
        to_group = request.form.get("comment[group_comment]") == "true"
        for own in self._team(user) if to_group else [self.submissions[user]]:
            own["submission_comments"].append(
                {"comment": request.form["comment[text_comment]"], "attachments": files}
            )
        return self.submissions[user]

    def _storage(self):
        app = Flask("storage")
        app.before_request(lambda: self.storage_requests.append(f"{request.url} {request.headers}"))
        app.add_url_rule("/<int:id>", "download", lambda id: self.files[id][1])

        @app.post("/upload")
        def upload():
            record = self._store(request.form["key"], request.files["file"].read())
            return redirect(f"{self.site}/api/v1/files/{record['id']}/create_success", 303)

        return app
