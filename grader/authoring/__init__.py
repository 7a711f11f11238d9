"""From solutions to what is graded by and handed out: key, stubs, handout."""
