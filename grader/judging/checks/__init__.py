"""One function for each kind of check. A new kind is a part in `course.checks` and a line in `marking`."""
