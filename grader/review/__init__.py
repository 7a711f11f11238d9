"""The review desk: a local web app in which staff settle what is pending and mark by hand."""
